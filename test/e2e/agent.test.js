// The chat model under n8n's own AI nodes. The practice providers refuse a conversation that breaks
// their vendor's rules on call ids, signatures or thinking, so an answer proves that none was broken.

const assert = require('node:assert/strict');
const { describe, test } = require('node:test');
const { startN8n } = require('../../scripts/n8n');
const { CHAIN_NODE_TYPE, createPracticeCredentials } = require('../../scripts/n8n/sample');
const { USAGE } = require('../../scripts/practice/answers');
const { publishAgent } = require('./support/agent');
const { useStage } = require('./support/stage');

const AI_NODES = '@n8n/n8n-nodes-langchain';
const VENDORS = ['anthropic', 'openai', 'gemini'];
/** Where each vendor puts what it alone can read. Gemini's stand-in for a signature has underscores. */
const SEAL = /"(?:signature|encrypted_content|thoughtSignature)":"([0-9a-f]+)"/g;

const calculate = (...sums) => ({
	toolCalls: sums.map((input) => ({ name: 'Calculator', input: { input } })),
});
const PARALLEL_CALLS = calculate('6 * 7', '100 + 11');
const BOTH_RESULTS = /The tools returned: .*42.* and .*111/;

const stage = useStage(async ({ practice }) => {
	const n8n = await startN8n();
	const providers = [...VENDORS, 'openai2'];
	return { n8n, credentials: await createPracticeCredentials(n8n, practice, { providers }) };
});

const sentText = (call) => JSON.stringify(call.body);
const sealsIn = (call) => [...sentText(call).matchAll(SEAL)].map(([, seal]) => seal);
const statuses = (vendor) => stage.practice[vendor].calls.map(({ status }) => status);
const detailsOf = (entry) => entry.response.generations[0][0].generationInfo;
const whoAnswered = (log) => log.map((entry) => detailsOf(entry).final_provider);

const streaming = ({ trigger }) => (trigger.parameters.options.responseMode = 'streaming');
const streamedEvents = ({ text }) => text.trim().split('\n').map(JSON.parse);

/** `from` asks for two tools at once and goes down; `to` must make sense of their results. */
async function assertHandsOver(from, to, edit = () => {}) {
	const agent = await publishAgent(stage, (draft) => {
		draft.keepRows(from, to);
		edit(draft);
	});
	stage.practice[from].play(PARALLEL_CALLS, '500');

	const reply = await agent.say('Work out two sums.');

	assert.match(reply.text, BOTH_RESULTS);
	assert.deepEqual(whoAnswered(reply.log), [from, to]);
	assert.deepEqual([statuses(from), statuses(to)], [[200, 500], [200]]);
	assert.deepEqual(sealsIn(stage.practice[to].calls[0]), []);
	return reply;
}

describe('a tool loop', () => {
	for (const from of VENDORS) {
		for (const to of VENDORS.filter((vendor) => vendor !== from)) {
			test(`that ${from} began with parallel calls is finished by ${to}`, async () => {
				await assertHandsOver(from, to);
			});
		}

		test(`that stays with ${from} gives it back each turn's reasoning`, async () => {
			const agent = await publishAgent(stage, ({ keepRows }) => keepRows(from));
			stage.practice[from].play(PARALLEL_CALLS, calculate('2 ^ 10'), 'ok');

			const { body } = await agent.say('Work out three sums.');

			assert.match(body.output, /42.* and .*111.* and .*1024/);
			assert.deepEqual(statuses(from), [200, 200, 200]);
			assert.deepEqual(
				stage.practice[from].calls.map((call) => sealsIn(call).length),
				[0, 1, 2],
			);
		});
	}

	test('that leaves a vendor and returns shows each vendor its own reasoning alone', async () => {
		const { anthropic, openai } = stage.practice;
		const agent = await publishAgent(stage);
		anthropic.play(PARALLEL_CALLS, '500', 'ok');
		openai.play(calculate('2 ^ 10'));

		const { body, log } = await agent.say('Work out three sums.');

		assert.match(body.output, /42.* and .*111.* and .*1024/);
		assert.deepEqual(whoAnswered(log), ['anthropic', 'openai', 'anthropic']);
		assert.deepEqual(sealsIn(openai.calls[0]), []);
		assert.equal(sealsIn(anthropic.calls[2]).length, 1);
		assert.deepEqual(sealsIn(anthropic.calls[2]), sealsIn(anthropic.calls[1]));
	});

	test('crosses into and out of Chat Completions too', async () => {
		for (const pair of [
			['anthropic', 'openai'],
			['openai', 'gemini'],
		]) {
			stage.practice.reset();
			await assertHandsOver(...pair, ({ model }) => {
				for (const row of model.parameters.providers.values) row.options = {};
			});
			assert.match(stage.practice.openai.calls[0].path, /chat\/completions$/);
		}
	});

	test('survives a failover under version 2.2 of the agent', async () => {
		await assertHandsOver('anthropic', 'gemini', ({ agent }) => (agent.typeVersion = 2.2));
	});

	test('survives a failover in a streaming execution, which gets the answer whole', async () => {
		const reply = await assertHandsOver('gemini', 'anthropic', streaming);

		const pieces = streamedEvents(reply).filter(({ type, content }) => type === 'item' && content);
		assert.equal(pieces.length, 1);
		assert.match(pieces[0].content, /^This is a practice answer from anthropic/);
	});
});

describe('a model that takes tools only through the Responses API', () => {
	const publishWith = (api) =>
		publishAgent(stage, ({ keepRows }) => {
			const [row] = keepRows('openai');
			row.model.value = 'gpt-6.2-sol';
			row.options.api = api;
		});

	test('fails on Chat Completions, with a message that names the remedy', async () => {
		const { execution } = await (await publishWith('chat')).say('Work out a sum.');

		assert.match(
			execution.error.message,
			/gpt-6\.2-sol.*bad_request.*option.*API.*Responses.*It said/i,
		);
	});

	test('completes its loop once the row says so', async () => {
		stage.practice.openai.play(PARALLEL_CALLS, 'ok');

		const { body } = await (await publishWith('responses')).say('Work out two sums.');

		assert.match(body.output, BOTH_RESULTS);
	});
});

for (const [kind, edit] of Object.entries({ plain: () => {}, streaming })) {
	describe(`a ${kind} execution`, () => {
		test('logs who answered, who failed before, and the tokens that were used', async () => {
			const agent = await publishAgent(stage, edit);
			stage.practice.anthropic.play('529');
			stage.practice.openai.play({ text: 'Hello.' });

			const [entry] = (await agent.say('Hello?')).log;

			const { final_provider, model, attempts } = detailsOf(entry);
			assert.deepEqual([final_provider, model], ['openai', 'gpt-6-luna']);
			assert.deepEqual(
				attempts.map(({ http_status }) => http_status),
				[529, 200],
			);
			assert.deepEqual(entry.tokenUsage, {
				promptTokens: USAGE.inputTokens,
				completionTokens: USAGE.outputTokens,
				totalTokens: USAGE.inputTokens + USAGE.outputTokens,
			});
		});

		test('fails with every attempt listed when all rows are down, and alerts', async () => {
			const { anthropic, openai, gemini, slack } = stage.practice;
			const agent = await publishAgent(stage, (draft) => {
				Object.assign(draft.model.parameters, {
					slackAlerts: true,
					options: { retryBackoffMs: '1' },
				});
				edit(draft);
			});
			anthropic.play('529');
			openai.play('401');
			gemini.play('500');

			const { execution } = await agent.say('Hello?');

			assert.equal(execution.status, 'error');
			assert.deepEqual(execution.error.message.match(/^\d\. .*?HTTP \d+/gm), [
				'1. anthropic (claude-haiku-5-5): server_error, HTTP 529',
				'2. openai (gpt-6-luna): auth_failed, HTTP 401',
				'3. gemini (gemini-3.5-flash-lite): server_error, HTTP 500',
				'4. anthropic (claude-haiku-5-5): server_error, HTTP 529',
				'5. gemini (gemini-3.5-flash-lite): server_error, HTTP 500',
			]);
			assert.equal(slack.messages.length, 1);
			assert.match(slack.messages[0].text, /is degraded/);
		});
	});
}

describe('the agent', () => {
	for (const vendor of ['openai', 'gemini']) {
		test(`remembers for ${vendor} an exchange that anthropic had, tool results included`, async () => {
			const { anthropic, [vendor]: backup } = stage.practice;
			const agent = await publishAgent(stage, ({ keepRows }) => keepRows('anthropic', vendor));
			anthropic.play(PARALLEL_CALLS, { text: 'Noted, Ada.' }, '500');
			backup.play({ text: 'You are Ada.' });

			await agent.say('I am Ada. Work out two sums.');
			const { body } = await agent.say('Who am I?');

			assert.equal(body.output, 'You are Ada.');
			assert.match(sentText(backup.calls[0]), /I am Ada.*6 \* 7.*42.*Noted, Ada.*Who am I/);
			assert.deepEqual(sealsIn(backup.calls[0]), []);
		});
	}

	test('shows an image and a PDF to every vendor', async () => {
		const { anthropic, openai, gemini } = stage.practice;
		const agent = await publishAgent(stage, ({ trigger, agent }) => {
			trigger.parameters.options.allowFileUploads = true;
			agent.parameters.options.passthroughBinaryPdfs = true;
		});
		const files = [
			new File(['the bytes of a photo'], 'photo.png', { type: 'image/png' }),
			new File(['the bytes of an invoice'], 'invoice.pdf', { type: 'application/pdf' }),
		];
		anthropic.play('500');
		openai.play('500');
		gemini.play({ text: 'A photo and an invoice.' });

		const { body } = await agent.say('What are these?', files);

		assert.equal(body.output, 'A photo and an invoice.');
		assert.deepEqual(VENDORS.flatMap(statuses), [500, 500, 200]);
		for (const file of files) {
			const base64 = Buffer.from(await file.arrayBuffer()).toString('base64');
			for (const vendor of VENDORS) {
				const sent = sentText(stage.practice[vendor].calls[0]);
				assert.ok(sent.includes(file.type) && sent.includes(base64), `${vendor}: ${sent}`);
			}
		}
	});
});

function asBasicChain({ agent, memory, tool, unplug }) {
	Object.assign(agent, { type: `${AI_NODES}.chainLlm`, typeVersion: 1.9, parameters: {} });
	[memory, tool].forEach(unplug);
}

describe('the Structured Output Parser', () => {
	const CITY = { city: 'Lisbon', population: 545000 };

	function addParser({ agent, plugIn }) {
		agent.parameters.hasOutputParser = true;
		plugIn('ai_outputParser', {
			name: 'Parser',
			type: `${AI_NODES}.outputParserStructured`,
			typeVersion: 1.3,
			parameters: { jsonSchemaExample: JSON.stringify({ city: 'Oslo', population: 1 }) },
		});
	}

	test("shapes an agent's answer after a failover", async () => {
		const { anthropic, openai } = stage.practice;
		const agent = await publishAgent(stage, addParser);
		anthropic.play(PARALLEL_CALLS, '500');
		openai.play({ toolCalls: [{ name: 'format_final_json_response', input: { output: CITY } }] });

		const { body } = await agent.say('Name a city.');

		assert.deepEqual(body.output, CITY);
		assert.match(JSON.stringify(openai.calls[0].body.tools), /population/);
	});

	test("shapes a Basic LLM Chain's answer", async () => {
		const chain = await publishAgent(stage, (draft) => {
			asBasicChain(draft);
			addParser(draft);
		});
		stage.practice.anthropic.play({ text: JSON.stringify({ output: CITY }) });

		assert.deepEqual((await chain.say('Name a city.')).body.output, CITY);
	});
});

test('a Basic LLM Chain fails over, and is never handed a stale answer', async () => {
	const chain = await publishAgent(stage, (draft) => {
		asBasicChain(draft);
		draft.model.parameters.options.retryBackoffMs = '';
	});
	stage.practice.anthropic.play('529');
	assert.match((await chain.say('Hello?')).body.text, /^This is a practice answer from openai/);

	stage.breakAllProviders();
	const { execution } = await chain.say('Hello?');

	assert.match(execution.error.message, /^No provider in the chain gave a valid answer/);
});

test('as a tool, the main node tells the agent plainly which outcome it has', async () => {
	const { anthropic, openai2 } = stage.practice;
	const agent = await publishAgent(stage, ({ tool, plugIn, unplug }) => {
		unplug(tool);
		plugIn('ai_tool', {
			name: 'Expert',
			type: `${CHAIN_NODE_TYPE}Tool`,
			typeVersion: 1,
			parameters: {
				prompt: "={{ $fromAI('question') }}",
				providers: {
					values: [{ provider: 'openai2', model: { __rl: true, mode: 'id', value: 'expert' } }],
				},
				openAiKeys: 2,
				options: { retryBackoffMs: '' },
			},
		});
	});
	const consult = (question) => ({ toolCalls: [{ name: 'Expert', input: { question } }] });
	anthropic.play(consult('Why?'), consult('Why?'), consult('How?'), 'ok');
	openai2.play({ text: 'Because.' }, '500');

	await agent.say('Ask the expert.');

	const seen = anthropic.calls
		.at(-1)
		.body.messages.flatMap(({ content }) => content)
		.filter(({ type }) => type === 'tool_result')
		.flatMap(({ content }) => JSON.parse(content));
	assert.deepEqual(
		seen.map(({ status }) => status),
		['success', 'stale', 'degraded'],
	);
	const [fresh, stale, degraded] = seen;
	assert.deepEqual([fresh.output, stale.output], ['Because.', 'Because.']);
	assert.match(stale.notice, /^STALE/);
	assert.match(degraded.notice, /^FAILED/);
});
