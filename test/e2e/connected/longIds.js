// A 19-digit id in a tool call, on its way through n8n's chat models and agent.

const assert = require('node:assert/strict');
const { test } = require('node:test');
const { ID, LONG_ID_INPUT, startLongIdRelay } = require('../../support/longIdRelay');
const { publishAgent, streaming } = require('../support/agent');
const { story } = require('./eachModel');
const { connectRows, createModelCredentials, publishChain } = require('./models');

const FIND = { prompt: 'Find it.', tools: [{ name: 'find', parameters: { type: 'object' } }] };

/** Whether the digits reach us, streamed and whole. The others' LangChain integrations round them. */
const KEEPS_DIGITS = {
	OpenAI: ['openai', true, true],
	'OpenAI Responses': ['openai', true, false],
	Anthropic: ['anthropic', true, false],
	Gemini: ['gemini', false, false],
};

async function behindRelay({ n8n, vendors }, vendor) {
	const { baseUrl, sent } = await startLongIdRelay(vendors[vendor]);
	const relayed = { ...vendors, [vendor]: { apiKey: vendors[vendor].apiKey, baseUrl } };
	return { n8n, sent, credentials: await createModelCredentials(n8n, relayed) };
}

function testLongIds(stage) {
	for (const [model, [vendor, ...keeps]] of Object.entries(KEEPS_DIGITS)) {
		test(`${model} gives every digit of a long id, or has not answered`, async () => {
			const relayed = await behindRelay(stage, vendor);
			stage.vendors[vendor].play({ toolCalls: [{ name: 'find', input: LONG_ID_INPUT }] });
			const found = [];
			for (const stream of [true, false]) {
				const item = await (
					await publishChain(relayed, [{ model, options: { stream } }])
				).ask(FIND);
				found.push(item.tool_calls[0]?.arguments.id ?? story(item).join());
			}
			assert.deepEqual(
				found,
				keeps.map((isKept) => (isKept ? ID : `${model} bad_response`)),
			);
		});
	}

	test("an agent's tool gets every digit, streaming or not", async () => {
		const relayed = await behindRelay(stage, 'openai');
		for (const edit of [() => {}, streaming]) {
			const agent = await publishAgent(relayed, (draft) => {
				connectRows(draft.workflow, draft.model, ['OpenAI']);
				draft.unplug(draft.tool);
				draft.plugIn('ai_tool', {
					name: 'find',
					type: 'n8n-nodes-base.cryptoTool',
					typeVersion: 1,
					parameters: { action: 'hash', value: "={{ $fromAI('id') }}" },
				});
				edit(draft);
			});
			stage.vendors.openai.play({ toolCalls: [{ name: 'find', input: LONG_ID_INPUT }] }, 'ok');

			const { execution } = await agent.say('Find it.');

			assert.equal(execution.runData.find[0].inputOverride.ai_tool[0][0].json.id, ID);
			assert.match(relayed.sent.at(-1), new RegExp(ID));
		}
	});
}

module.exports = { testLongIds };
