// A connected model gets a file, or is passed over.

const assert = require('node:assert/strict');
const { test } = require('node:test');
const { story } = require('./eachModel');
const { publishChain } = require('./models');

const WAV = Buffer.from('RIFF\x24\0\0\0WAVEfmt ', 'latin1').toString('base64');
const asking = (part) => ({
	messages: [{ role: 'user', content: [part, { type: 'text', text: 'What is this?' }] }],
});
const RECORDING = asking({ type: 'input_audio', input_audio: { data: WAV, format: 'wav' } });
const passedOver = ({ skipped }) =>
	skipped.filter(({ reason }) => reason === 'unsupported_file').map(({ provider }) => provider);

function testFiles(stage) {
	test('a recording goes to the connected models that can hear', async () => {
		const { openai, gemini } = stage.vendors;
		const deaf = ['Anthropic', 'OpenAI Responses', 'Ollama', 'Bedrock'];
		const chain = await publishChain(stage, [...deaf, 'OpenAI', 'Gemini']);
		openai.play('500');

		const item = await chain.ask(RECORDING);

		assert.deepEqual(story(item), ['OpenAI server_error', 'Gemini ok']);
		assert.deepEqual(passedOver(item), deaf);
		assert.deepEqual(openai.calls[0].body.messages, RECORDING.messages);
		assert.deepEqual(gemini.calls[0].body.contents[0].parts[0], {
			inlineData: { mimeType: 'audio/wav', data: WAV },
		});
	});

	test("Ollama's node, which would drop an image's address, is passed over", async () => {
		const chain = await publishChain(stage, ['Ollama', 'Anthropic']);
		const image = { type: 'image_url', image_url: { url: 'https://example.com/a.png' } };
		const item = await chain.ask(asking(image));
		assert.deepEqual([passedOver(item), story(item)], [['Ollama'], ['Anthropic ok']]);
	});
}

module.exports = { testFiles };
