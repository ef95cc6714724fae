// Recordings, and rows that cannot take a file.

const assert = require('node:assert/strict');
const { test } = require('node:test');
const { objection } = require('../support/calls');
const { post } = require('../support/endpointClients');
const { useEndpoints } = require('../support/endpointHost');
const { inTurn, story, useRig } = require('../support/rig');

const rig = useRig();
const open = useEndpoints(rig);
const base64 = (bytes) => Buffer.from(bytes, 'latin1').toString('base64');
const track = (kind) => `hdlr${'\0'.repeat(8)}${kind}`;
const MP4 = `\0\0\0\x18ftypmp42${'\0'.repeat(9000)}`;
const WAV = base64('RIFF\x24\0\0\0WAVEfmt ');
const PNG = base64('\x89PNG\r\n\x1a\n\0\0\0\rIHDR');

const RECORDINGS = {
	'audio/wav': WAV,
	'audio/mpeg': base64('\xff\xfb\x90\0'),
	'audio/ogg': base64(`OggS${'\0'.repeat(24)}OpusHead`),
	'audio/mp4': base64(MP4 + track('soun')),
	'audio/webm': base64('\x1aE\xdf\xa3\0webm\0A_OPUS'),
	'audio/flac': base64('fLaC\0\0\0"'),
	'audio/aac': base64('\xff\xf1\x50\x80'),
	'audio/aiff': base64('FORM\0\0\0\x20AIFF'),
};

const file = (data, more) => ({ data, mimeType: 'application/octet-stream', ...more });
const attach = (binary, rows, { binaryProperties = '*', ...more } = {}) =>
	rig.ask({
		rows,
		options: { binaryProperties },
		host: { items: [{ json: {}, binary }] },
		...more,
	});
const spoken = (input_audio) => ({
	messages: [{ role: 'user', content: [{ type: 'input_audio', input_audio }] }],
});
const partsAtGemini = () => rig.practice.gemini.calls.at(-1).body.contents[0].parts;
const skips = ({ skipped }) => skipped.map(({ provider, reason }) => `${provider} ${reason}`);

for (const [mimeType, data] of Object.entries(RECORDINGS)) {
	test(`${mimeType} is told by its bytes, and goes past Anthropic to Gemini`, async () => {
		const item = await attach({ data: file(data) }, ['anthropic', 'gemini']);
		assert.deepEqual([story(item), skips(item)], [['gemini ok'], ['anthropic unsupported_file']]);
		assert.deepEqual(partsAtGemini()[0], { inlineData: { mimeType, data } });
	});
}

test('a film, or a sign-in page in place of a recording, is a 400', async () => {
	for (const [one, words] of [
		[file(base64(MP4 + track('soun') + track('vide'))), /Turn the video into text/],
		[file(base64('\x1aE\xdf\xa3\0webm\0A_OPUS\0V_VP9')), /Turn the video into text/],
		[file(base64('<html>Sign in</html>'), { fileName: 'note.oga' }), /holds a web page/],
	]) {
		assert.match((await attach({ data: one }, ['gemini'])).output, words);
	}
	assert.equal(rig.callCount, 0);
});

test('input_audio reaches Chat Completions, also from a row that is set to Responses', async () => {
	for (const [api, format] of [
		['chat', 'wav'],
		['responses', 'audio/x-WAV'],
	]) {
		const item = await rig.request(spoken({ data: WAV, format }), {
			rows: [{ provider: 'openai', api }],
		});
		assert.deepEqual(story(item), ['openai ok']);
		assert.deepEqual(
			rig.practice.openai.calls.at(-1).body.messages,
			spoken({ data: WAV, format: 'wav' }).messages,
		);
	}
});

test('input_audio that cannot be meant is a 400 that names the field', async () => {
	for (const [audio, words] of [
		[{ format: 'wav' }, /input_audio.data" is missing/],
		[{ data: WAV }, /input_audio.format" is missing/],
		[{ data: WAV, format: 'midi' }, /format" is "midi". It takes wav, mp3/],
	]) {
		assert.match((await rig.request(spoken(audio))).output, words);
	}
});

test('with no row that can hear, nobody answers, and the alert does not tell of an outage', async () => {
	const rows = ['anthropic', { provider: 'openai', model: 'anthropic/claude-sonnet-5.6' }];
	const item = await attach({ data: file(WAV) }, rows);
	assert.deepEqual([item.status, rig.callCount], ['degraded', 0]);
	assert.match(item.alerts[0].text, /holds a recording, which this row cannot take/);
	assert.deepEqual((await rig.ask({ rows })).alerts, []);
});

for (const [status, words] of [
	[400, 'Content blocks are expected to be either text or image_url type.'],
	[404, 'No endpoints found that support input audio'],
	[500, 'audio input is not supported - hint: you may need to provide the mmproj'],
	[500, 'this model is missing data required for image input'],
	[500, 'This model does not support audio.'],
]) {
	test(`a row that refuses a file keeps its circuit closed: ${status} ${words}`, async () => {
		rig.practice.openai.play(objection(words, status));
		const items = await inTurn(5, () => attach({ data: file(WAV) }, ['openai', 'gemini']));
		for (const item of items) assert.deepEqual(story(item), ['openai bad_request', 'gemini ok']);
	});
}

test('the endpoint answers 400 if no row can hear, and 503 if the one that can is down', async () => {
	rig.practice.gemini.play('500');
	const statusWith = async (rows) => {
		const endpoint = open({ rows, options: { retryBackoffMs: '' } });
		return (await post(endpoint, 'chat/completions', spoken({ data: WAV, format: 'wav' }))).status;
	};
	assert.equal(await statusWith(['anthropic']), 400);
	assert.equal(await statusWith(['anthropic', 'gemini']), 503);
});

test("* attaches each of the item's files once, and an item may have none", async () => {
	const binary = { a: file(PNG), b: file(WAV), c: file(base64('A note.')) };
	await attach(binary, ['gemini'], { binaryProperties: 'b, *' });
	assert.deepEqual(
		partsAtGemini().map(({ inlineData, text }) => inlineData?.mimeType ?? text),
		['audio/wav', 'image/png', '<file name="c">\nA note.\n</file>', 'A question.'],
	);

	assert.equal((await attach(undefined, ['gemini'])).status, 'success');
	const empty = await attach(undefined, ['gemini'], { prompt: '={{ $json.caption }}' });
	assert.equal(empty.status, 'invalid');
});

test('two recordings never share a stored answer', async () => {
	const [a, b] = await inTurn(2, (n) =>
		attach({ data: file(Object.values(RECORDINGS)[n]) }, ['gemini']),
	);
	assert.notEqual(a.prompt_hash, b.prompt_hash);
});
