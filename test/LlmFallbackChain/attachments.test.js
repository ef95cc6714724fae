const assert = require('node:assert/strict');
const { test } = require('node:test');
const { gzipSync } = require('node:zlib');
const { useRig } = require('../support/rig');

const rig = useRig();
const bytes = (text) => Buffer.from(text, 'latin1');
const sent = () => rig.practice.anthropic.calls.at(-1).body.messages[0].content;

/** The message of the 400 that a file earns. */
async function refusal(...file) {
	const [{ status_code, output }] = (await attach(...file)).degraded;
	assert.deepEqual([status_code, rig.callCount], [400, 0]);
	return output;
}

function attach(content, declared) {
	const data = {
		mimeType: 'application/octet-stream',
		data: content.toString('base64'),
		...declared,
	};
	return rig.run({
		host: { items: [{ json: {}, binary: { data } }] },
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
		for (const declared of [{}, { mimeType: 'image/gif' }]) {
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

for (const [language, saved, text = saved] of [
	['one line', 'name;price\r\nZo\xeb;5 \x80', 'name;price\r\nZoë;5 €'],
	['German', 'Name;Stadt\r\nMüller;Köln\r\nWeiß;Düsseldorf'],
	['French', 'nom;ville\r\nHélène;Besançon\r\nFrançois;Sète'],
	['Spanish', 'nombre;ciudad\r\nMuñoz;Cádiz\r\nPeña;Logroño'],
	['English', 'item,price\r\nTea,£5\r\nCake,£3'],
	[
		'Czech',
		'jm\xe9no;m\xecsto\r\nJi\xf8\xed;Plze\xf2\r\nTom\xe1\x9a;\xc8esk\xe9 Bud\xecjovice',
		'jméno;město\r\nJiří;Plzeň\r\nTomáš;České Budějovice',
	],
]) {
	test(`Excel's ordinary CSV is read: ${language}`, async () => {
		const { success } = await attach(bytes(saved), { fileName: 'a.csv', mimeType: 'text/csv' });
		assert.equal(sent()[0].text, `<file name="a.csv">\n${text}\n</file>`);
		assert.match(success[0].warnings.join(), /was read as windows-125[02]/);
	});
}

const SIGN_IN = bytes('\n<!DOCTYPE html><html><body>Please sign in</body></html>');

for (const [what, content, declared, message] of [
	['an empty file', bytes(''), { fileName: 'invoice.pdf' }, /an empty file/],
	['a file of blanks', Buffer.from('\uFEFF\r\n'), {}, /an empty file/],
	['a page named as a PDF', SIGN_IN, { fileName: 'invoice.PDF' }, /\.PDF but holds a web page/],
	['a page named as a CSV', SIGN_IN, { fileName: 'rows.csv' }, /\.csv but holds a web page/],
	['an error typed as a PNG', bytes('{"error": 403}'), { mimeType: 'image/png' }, /plain text/],
	[
		'a photo that only claims to be a JPEG',
		bytes('\0\0\0\x18ftypheic'),
		{ mimeType: 'image/jpg' },
		/Edit Image/,
	],
]) {
	test(`${what} is a 400`, async () => assert.match(await refusal(content, declared), message));
}

test('a web page that is named as one is sent', async () => {
	const { success } = await attach(SIGN_IN, { fileName: 'page.html', mimeType: 'text/html' });
	assert.equal(success.length, 1);
});

test('an unreadable or missing file costs its own item, and no other', async () => {
	const item = (text) => ({ json: {}, binary: { data: { mimeType: '', data: btoa(text) } } });
	const items = [item('%PDF-1.7'), item('\0\x01'), { json: {} }, item('A note.')];
	const { outputs } = await rig.run({ host: { items }, options: { binaryProperties: 'data' } });
	assert.deepEqual(
		outputs.map((output) => output.map(({ pairedItem }) => pairedItem.item)),
		[[0, 3], [], [1, 2]],
	);
});

test('a file is sent even if the prompt comes out empty', async () => {
	const items = [{ json: {}, binary: { data: { mimeType: '', data: btoa('%PDF-1.7') } } }];
	const options = { binaryProperties: 'data' };
	await rig.ask({ prompt: '={{ $json.caption }}', host: { items }, options });
	assert.deepEqual(
		sent().map(({ type }) => type),
		['document'],
	);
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

	['a film', bytes('\0\0\0\x18ftypmp42'), 'Google Gemini'],
	['anything else', bytes('\0\x01\x02'), 'Extract from File'],
]) {
	test(`${what} is refused before any call, with the ${node} node as the way out`, async () => {
		assert.match(await refusal(content, declared), new RegExp(`names "data".* the ${node} node`));
	});
}

test('a text file counts towards the limit on prompt text', async () => {
	assert.match(await refusal(Buffer.alloc(8 * 1024 * 1024, 'a')), /limit of 8 MB/);
});

test('a file over the limit on attachments is refused', async () => {
	assert.match(await refusal(Buffer.alloc(32 * 1024 * 1024 + 1)), /limit of 32 MB/);
});

test('a file that n8n cannot load costs its own item alone', async () => {
	assert.match(await refusal(bytes('Hello.'), { id: 'filesystem-v2:gone' }), /could not read/);
	assert.match(await refusal(bytes('Hello.'), { data: undefined }), /could not read/);
});
