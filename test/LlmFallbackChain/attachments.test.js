const assert = require('node:assert/strict');
const { test } = require('node:test');
const { gzipSync } = require('node:zlib');
const { useRig } = require('../support/rig');

const rig = useRig();
const bytes = (text) => Buffer.from(text, 'latin1');
const sent = () => rig.practice.anthropic.calls.at(-1).body.messages[0].content;

function attach(content, { typeVersion = 2, ...declared } = {}) {
	const data = {
		mimeType: 'application/octet-stream',
		data: content.toString('base64'),
		...declared,
	};
	return rig.run({
		host: { items: [{ json: {}, binary: { data } }], node: { typeVersion } },
		options: { binaryProperties: 'data' },
	});
}

for (const [mediaType, start] of [
	['image/png', '\x89PNG\r\n\x1a\n\0\0'],
	['image/jpeg', '\xff\xd8\xff\xe0\0'],
	['image/gif', 'GIF89a\x01\0'],
	['image/webp', 'RIFF\n\0\0\0WEBPVP8 '],
	['application/pdf', '%PDF-1.7\n'],
	['application/pdf', '\r\n\r\n%PDF-1.4\n'],
]) {
	test(`${JSON.stringify(start)} is sent as ${mediaType}, whatever it claims to be`, async () => {
		for (const declared of [{}, { mimeType: 'image/gif' }, { typeVersion: 1 }]) {
			assert.ifError((await attach(bytes(start), declared)).error);
			const { media_type, data } = sent()[0].source;
			assert.deepEqual([media_type, data], [mediaType, bytes(start).toString('base64')]);
		}
	});
}

const CSV = 'name;price\r\nZoë;5 €\r\n';
const utf16 = () => Buffer.from(`\uFEFF${CSV}`, 'utf16le');

for (const [encoding, content] of [
	['UTF-8', Buffer.from(CSV)],
	['UTF-8 with a byte order mark', Buffer.from(`\uFEFF${CSV}`)],
	['UTF-16LE', utf16()],
	['UTF-16BE', utf16().swap16()],
]) {
	test(`a CSV in ${encoding} goes as text, before the question`, async () => {
		const declared = { mimeType: 'application/vnd.ms-excel', fileName: 'prices.csv' };
		const { success } = await attach(content, declared);
		assert.deepEqual(
			sent().map(({ text }) => text),
			[`<file name="prices.csv">\n${CSV}\n</file>`, 'A question.'],
		);
		assert.deepEqual(success[0].warnings, []);
	});
}

test('a text in an encoding that it does not declare is refused, with the way out', async () => {
	const { error } = await attach(bytes('name;price\r\nZo\xeb;5 \x80\r\n'));
	assert.match(error.message, /not UTF-8.*"CSV UTF-8".*Extract from File/);
	assert.equal(rig.callCount, 0);
});

test('a declared charset is used for text that is not UTF-8', async () => {
	const { success } = await attach(bytes('\xe4\xe0'), {
		mimeType: 'text/csv; charset=windows-1251',
	});
	assert.deepEqual([sent()[0].text.split('\n')[1], success[0].warnings], ['да', []]);
});

test('a note that mentions a signature is still text', async () => {
	await attach(bytes('BMW files start with %PDF-1.7'));
	assert.equal(sent()[0].type, 'text');
});

const zipOf = (entry) => bytes(`PK\x03\x04${'\0'.repeat(10_000)}PK\x01\x02${entry}PK\x05\x06`);

for (const [what, content, node, declared] of [
	['a workbook', zipOf('xl/workbook.xml'), 'Extract from File'],
	['an old workbook', bytes('\xd0\xcf\x11\xe0\xa1\xb1\x1a\xe1\0'), 'Extract from File'],
	['a Word file', zipOf('word/document.xml'), 'Google Drive'],
	['an old Word file', bytes('\xd0\xcf\x11\xe0\0'), 'Google Drive', { fileName: 'Memo.DOC' }],
	['a zip archive', zipOf('notes.txt'), 'Compression'],
	['a gzip archive', gzipSync('notes'), 'Compression'],
	['a TIFF', bytes('II*\0\x08\0'), 'Edit Image'],
	['a recording', bytes('ID3\x04\0'), 'OpenAI'],
	['a film', bytes('\0\0\0\x18ftypmp42'), 'Google Gemini'],
	['anything else', bytes('\0\x01\x02'), 'Extract from File'],
]) {
	test(`${what} is refused before any call, with the ${node} node as the way out`, async () => {
		const { error } = await attach(content, declared);
		assert.match(error.message, new RegExp(`names "data".* the ${node} node`));
		assert.equal(rig.callCount, 0);
	});
}

test('version 1 still sends a file that only claims to be an image', async () => {
	await attach(bytes('\0\0\0\x18ftypheic'), { mimeType: 'image/jpg', typeVersion: 1 });
	assert.equal(sent()[0].source.media_type, 'image/jpeg');
});

test('a text file counts towards the limit on prompt text', async () => {
	const { error } = await attach(Buffer.alloc(8 * 1024 * 1024, 'a'));
	assert.match(error.message, /limit of 8 MB/);
});
