// What must hold for every client of the endpoint, whose rows are Anthropic, OpenAI and Gemini.

const assert = require('node:assert/strict');

const HALF_AN_ANSWER = { chunks: ['The fox ', 'jumps'], fault: 'drop', afterChunks: 1 };

async function answersWithFirstRowDown(practice, client) {
	practice.anthropic.play('500');
	practice.openai.play({ chunks: ['Hello ', 'there, ', 'Ann.'] });
	assert.equal(await client.ask(), 'Hello there, Ann.');

	const toolCalls = ['Oslo', 'Rome'].map((city) => ({ name: 'weather', input: { city } }));
	practice.openai.play({ text: 'Let me look.', toolCalls }, 'ok');
	assert.match(await client.useTool(), /from openai.*Sun in Oslo and Sun in Rome/);

	if (!client.askTwice) return;
	practice.openai.play({ text: 'The first answer.' }, { text: 'The second.' });
	assert.equal(await client.askTwice(), 'The second.');
	assert.match(JSON.stringify(practice.openai.calls.at(-1).body), /The first answer\./);
}

async function failsInMidStream(practice, client) {
	practice.anthropic.play('401');
	practice.openai.play(HALF_AN_ANSWER, '401');
	practice.gemini.play('401');

	await assert.rejects(client.ask(), ({ message }) => /broke off/.test(message));
}

module.exports = { HALF_AN_ANSWER, answersWithFirstRowDown, failsInMidStream };
