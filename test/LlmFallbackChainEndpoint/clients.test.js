const assert = require('node:assert/strict');
const { test } = require('node:test');
const { Anthropic } = require('@anthropic-ai/sdk');
const OpenAI = require('openai');
const { answersWithFirstRowDown, failsInMidStream } = require('../support/endpointCases');
const { CITY, CLIENTS, QUESTION } = require('../support/endpointClients');
const { useEndpoints } = require('../support/endpointHost');
const { useRig } = require('../support/rig');

const rig = useRig();
const open = useEndpoints(rig);

const ROWS = ['anthropic', { provider: 'openai', api: 'chat' }, 'gemini'];
ROWS.push({ provider: 'openai', api: 'responses' });

for (const [name, connect] of Object.entries(CLIENTS)) {
	const clientOf = (endpoint, stream) => connect(endpoint, endpoint.keys.ann, stream);

	for (const stream of [false, true]) {
		test(`${name} works with the first row down, with stream ${stream}`, async () => {
			await answersWithFirstRowDown(rig.practice, await clientOf(open(), stream));
		});

		test(`${name} runs a tool loop on every kind of row, with stream ${stream}`, async () => {
			for (const row of ROWS) {
				const provider = row.provider ?? row;
				const toolCalls = [{ name: 'weather', input: { city: 'Oslo' } }];
				rig.practice[provider].play({ toolCalls }, 'ok');
				const endpoint = open({ rows: [row] });

				assert.match(await (await clientOf(endpoint, stream)).useTool(), /Sun in Oslo/);
				assert.equal((await endpoint.item(1)).attempts.length, 1);
			}
		});
	}

	test(`${name} fails on an error in mid-stream`, async () => {
		await failsInMidStream(rig.practice, await clientOf(open(), true));
	});

	test(`${name} is told of a wrong key`, async () => {
		const client = await connect(open(), 'wrong', false);
		await assert.rejects(client.ask(), /key is missing or wrong/);
		assert.equal(rig.callCount, 0);
	});
}

const vendorsClients = ({ baseUrl, rootUrl, keys: { ann: apiKey } }) => [
	new OpenAI({ baseURL: baseUrl, apiKey }),
	new Anthropic({ baseURL: rootUrl, apiKey }),
];

test("both vendors' clients list the models, and look up the chain", async () => {
	for (const { models } of vendorsClients(open())) {
		const ids = [];
		for await (const { id } of models.list()) ids.push(id);
		assert.deepEqual(ids, ['chain', 'anthropic', 'openai', 'gemini']);
		assert.equal((await models.retrieve('chain')).id, 'chain');
	}
});

test("each vendor's parse gets JSON that fits, after a repair and without the prose", async () => {
	const [openai, anthropic] = vendorsClients(open());
	const format = { type: 'json_schema', name: 'place', schema: CITY };
	const play = () => rig.practice.anthropic.play('off-schema', { text: 'Here: {"city": "Oslo"}' });

	play();
	const response = await openai.responses.parse({ model: 'chain', input: 'Hi', text: { format } });
	play();
	const message = await anthropic.messages.parse({
		model: 'chain',
		max_tokens: 4096,
		messages: [QUESTION],
		output_config: { format },
	});

	const city = { city: 'Oslo' };
	assert.deepEqual([response.output_parsed, message.parsed_output], [city, city]);
});

test('a route that is not served says what to do, in the shape that the client expects', async () => {
	const [openai, anthropic] = vendorsClients(open());

	await assert.rejects(openai.embeddings.create({ model: 'small', input: 'Hi' }), {
		status: 400,
		code: 'route_not_served',
		message: /not \/v1\/embeddings\. For that, use a second credential/,
	});
	await assert.rejects(
		anthropic.messages.countTokens({ model: 'chain', messages: [QUESTION] }),
		({ error }) => error.type === 'error' && /count_tokens/.test(error.error.message),
	);
});
