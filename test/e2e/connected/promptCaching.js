// An agent with a long system message, billed as Anthropic bills.

const assert = require('node:assert/strict');
const { test } = require('node:test');
const { billOf } = require('../../../scripts/practice/anthropic/cache');
const { AI_NODES, publishAgent } = require('../support/agent');
const { MODELS, connectRows } = require('./models');

const HANDBOOK = 'The shop opens at nine, and returns take a receipt. '.repeat(600);
const TURNS = 8;
const [, TYPE, VERSION, { model: MODEL }] = MODELS.Anthropic;

const ownRow = (options) => (draft) => {
	draft.model.parameters.providers.values = [{ provider: 'anthropic', model: MODEL, options: {} }];
	draft.model.parameters.options = options;
};

const connectedRow = ({ workflow, model }) => connectRows(workflow, model, ['Anthropic']);

function n8nsModel({ model, unplug, plugIn }) {
	unplug(model);
	plugIn('ai_languageModel', {
		name: 'Anthropic',
		type: `${AI_NODES}.${TYPE}`,
		typeVersion: VERSION,
		parameters: { model: MODEL, options: { promptCaching: '5m' } },
	});
}

function testPromptCaching(stage) {
	/** Each turn calls the calculator once, and the chat outgrows the memory's window. */
	async function billWith(setModel) {
		const { anthropic } = stage.practice;
		anthropic.reset();
		anthropic.play(({ body }) => {
			const hasResult = JSON.stringify(body.messages.at(-1)).includes('tool_result');
			const call = { name: body.tools[0].name, input: { input: '6 * 7' } };
			return { countsTokens: true, ...(hasResult ? { text: 'It is 42.' } : { toolCalls: [call] }) };
		});
		const agent = await publishAgent(stage, (draft) => {
			draft.agent.parameters.options = { systemMessage: HANDBOOK };
			setModel(draft);
		});
		for (let turn = 1; turn <= TURNS; turn++) {
			assert.match((await agent.say(`Sum ${turn}: what is 6 * 7?`)).text, /It is 42/);
		}
		assert.deepEqual(
			anthropic.calls.map(({ status }) => status),
			Array(TURNS * 2).fill(200),
		);
		return billOf(anthropic.calls);
	}

	test("with nothing set, an agent's bill is at most 1.05 times that of n8n's model with caching on", async (t) => {
		const theirs = await billWith(n8nsModel);
		const shares = {
			own: (await billWith(ownRow({}))) / theirs,
			connected: (await billWith(connectedRow)) / theirs,
			off: (await billWith(ownRow({ promptCaching: 'off' }))) / theirs,
		};
		t.diagnostic(`n8n's model: $${theirs.toFixed(4)}; the chain: ${JSON.stringify(shares)}`);
		assert.ok(shares.own <= 1.05 && shares.connected <= 1.05, JSON.stringify(shares));
		assert.ok(shares.off > 2, JSON.stringify(shares));
	});
}

module.exports = { testPromptCaching };
