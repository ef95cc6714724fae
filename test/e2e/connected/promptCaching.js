// An agent with a long system message, billed as Anthropic bills.

const assert = require('node:assert/strict');
const { test } = require('node:test');
const { billOf } = require('../../../scripts/practice/anthropic/cache');
const { AI_NODES, publishAgent } = require('../support/agent');
const { MODELS, connectRows } = require('./models');

const HANDBOOK = 'The shop opens at nine, and returns take a receipt. '.repeat(600);
const TURNS = 6;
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

const LOOKUP = {
	name: 'lookup',
	type: `${AI_NODES}.toolCode`,
	typeVersion: 1.3,
	parameters: { description: 'Finds a page.', jsCode: "return 'A long page. '.repeat(600);" },
};

const CHATS = {
	// n8n's own model is refused once a window drops what its thinking was bound to.
	"short tool results, in a chat that outgrows the memory's window": { neverThinks: true },
	'thinking and long tool results, in a memory that holds them all': {
		edit({ memory, tool, unplug, plugIn }) {
			memory.parameters.contextWindowLength = 100;
			unplug(tool);
			plugIn('ai_tool', LOOKUP);
		},
	},
};

/** The bill for a chat in which each turn calls a tool once. */
async function billFor(stage, { edit, neverThinks }, setModel) {
	const { anthropic } = stage.practice;
	anthropic.reset();
	anthropic.play(({ body }) => {
		const hasResult = JSON.stringify(body.messages.at(-1)).includes('tool_result');
		// With its own model, n8n sends a call back without its `input`, so the call has none.
		const reply = hasResult ? { text: 'Found it.' } : { toolCalls: [{ name: body.tools[0].name }] };
		return { ...reply, countsTokens: true, neverThinks };
	});
	const agent = await publishAgent(stage, (draft) => {
		draft.agent.parameters.options = { systemMessage: HANDBOOK };
		edit?.(draft);
		setModel(draft);
	});
	for (let turn = 1; turn <= TURNS; turn++) {
		const { text, execution } = await agent.say(`Question ${turn}.`);
		assert.match(text, /Found it/, execution.error?.description);
	}
	assert.deepEqual(
		anthropic.calls.map(({ status }) => status),
		Array(TURNS * 2).fill(200),
	);
	return billOf(anthropic.calls);
}

function testPromptCaching(stage) {
	for (const [name, chat] of Object.entries(CHATS)) {
		test(`an agent's bill is at most 1.05 times that of n8n's model with caching on: ${name}`, async (t) => {
			const theirs = await billFor(stage, chat, n8nsModel);
			const shareWith = async (setModel) => (await billFor(stage, chat, setModel)) / theirs;
			const shares = {
				own: await shareWith(ownRow({})),
				connected: await shareWith(connectedRow),
				off: await shareWith(ownRow({ promptCaching: 'off' })),
			};
			const figures = `n8n's model: $${theirs.toFixed(4)}; the chain: ${JSON.stringify(shares)}`;
			t.diagnostic(figures);
			assert.ok(shares.own <= 1.05 && shares.connected <= 1.05 && shares.off > 1.5, figures);
		});
	}
}

module.exports = { testPromptCaching };
