// n8n's nodes that ask for a format, with nothing set on the chat model.

const assert = require('node:assert/strict');
const { describe, test } = require('node:test');
const { AI_NODES, NAMES, publishAgent, replaceAgent } = require('../support/agent');

const CITY = { city: 'Lisbon', population: 545000 };
const EXAMPLE = JSON.stringify({ city: 'Oslo', population: 1 });
const MESSAGE = '={{ $json.chatInput }}';

function addParser({ agent, plugIn }, type = 'outputParserStructured', typeVersion = 1.3) {
	agent.parameters.hasOutputParser = true;
	const parameters = typeVersion > 1 ? { jsonSchemaExample: EXAMPLE } : { options: {} };
	plugIn('ai_outputParser', {
		name: 'Parser',
		type: `${AI_NODES}.${type}`,
		typeVersion,
		parameters,
	});
}

/** Each has the `edit` that builds it, a `good` reply, and what its first item then `holds`. */
const ASKERS = {
	'Information Extractor': {
		edit: (draft) =>
			replaceAgent(draft, 'informationExtractor', 1.2, {
				text: MESSAGE,
				schemaType: 'fromJson',
				jsonSchemaExample: EXAMPLE,
			}),
		good: CITY,
		holds: { output: CITY },
	},
	'Text Classifier': {
		edit: (draft) =>
			replaceAgent(draft, 'textClassifier', 1.1, {
				inputText: MESSAGE,
				categories: { categories: [{ category: 'travel' }, { category: 'tax' }] },
			}),
		good: { travel: true, tax: false },
		holds: { chatInput: 'Lisbon is lovely.' },
	},
	'Sentiment Analysis': {
		edit: (draft) =>
			replaceAgent(draft, 'sentimentAnalysis', 1.1, { inputText: MESSAGE, options: {} }),
		good: { sentiment: 'Positive', strength: 0.9, confidence: 0.8 },
		holds: { sentimentAnalysis: { category: 'Positive' } },
	},
	'a Structured Output Parser under a Basic LLM Chain': {
		edit(draft) {
			replaceAgent(draft, 'chainLlm', 1.9);
			addParser(draft);
		},
		good: { output: CITY },
		holds: { output: CITY },
	},
	'a Structured Output Parser under an agent': {
		edit: addParser,
		good: CITY,
		holds: { output: CITY },
	},
};

async function assertHolds(workflow, holds) {
	const { execution, log } = await workflow.say('Lisbon is lovely.');
	assert.equal(execution.error?.message, undefined);
	const { json } = execution.runData[NAMES.agent].at(-1).data.main[0][0];
	assert.deepEqual({ ...json, ...holds }, json);
	// A second entry would be n8n's own attempt to fix the reply.
	assert.equal(log.length, 1);
}

function testFormats(stage) {
	const callCounts = () => ['anthropic', 'openai'].map((name) => stage.practice[name].calls.length);

	for (const [asker, { edit, good, holds }] of Object.entries(ASKERS)) {
		test(`under ${asker}, prose is failed over, and a fenced reply is taken`, async () => {
			const workflow = await publishAgent(stage, edit);
			stage.practice.anthropic.play('prose');
			stage.practice.openai.play({
				text: `Here it is:\n\`\`\`json\n${JSON.stringify({ ...good, note: 'extra' })}\n\`\`\``,
			});

			await assertHolds(workflow, holds);
			assert.deepEqual(callCounts(), [2, 1]);
		});
	}

	test('a list with too few items is repaired', async () => {
		const chain = await publishAgent(stage, (draft) => {
			replaceAgent(draft, 'chainLlm', 1.9);
			addParser(draft, 'outputParserItemList', 1);
		});
		stage.practice.anthropic.play({ text: 'Oslo' }, { text: 'Oslo\nRome\nLisbon' });

		const { execution } = await chain.say('Name three cities.');

		assert.equal(execution.runData[NAMES.agent][0].data.main[0].length, 3);
		assert.deepEqual(callCounts(), [2, 0]);
	});

	describe("an agent's formatting tool", () => {
		const formatted = (output) => ({
			toolCalls: [{ name: 'format_final_json_response', input: { output } }],
		});

		test('shapes the answer after a failover', async () => {
			const { anthropic, openai } = stage.practice;
			const agent = await publishAgent(stage, addParser);
			anthropic.play({ toolCalls: [{ name: 'Calculator', input: { input: '6 * 7' } }] }, '500');
			openai.play(formatted(CITY));

			assert.deepEqual((await agent.say('Name a city.')).body.output, CITY);
			assert.match(JSON.stringify(openai.calls[0].body.tools), /population/);
		});
	});
}

module.exports = { testFormats };
