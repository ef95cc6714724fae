// The chat model under n8n's own AI nodes. The practice providers refuse a conversation that breaks
// their vendor's rules on call ids, signatures or thinking, so an answer proves that none was broken.

const assert = require('node:assert/strict');
const { describe, test } = require('node:test');
const { startN8n } = require('../../scripts/n8n');
const { CHAIN_NODE_TYPE, createPracticeCredentials } = require('../../scripts/n8n/sample');
const { testFormats } = require('./agent/formats');
const { testOutcomes } = require('./agent/outcomes');
const { publishAgent, streaming } = require('./support/agent');
const { useStage } = require('./support/stage');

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

/** `from` asks for two tools at once and goes down; `to` must make sense of their results. */
async function assertHandsOver(from, to, edit = () => {}) {
	const agent = await publishAgent(stage, (draft) => {
		draft.keepRows(from, to);
		edit(draft);
	});
	stage.practice[from].play(PARALLEL_CALLS, '500');
	stage.practice[to].play({ writingMs: 100 });

	const reply = await agent.say('Work out two sums.');

	assert.match(reply.shown ?? reply.text, BOTH_RESULTS);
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

	test('survives a failover in a streaming execution, which gets the answer in pieces', async () => {
		const { pieces, shown } = await assertHandsOver('gemini', 'anthropic', streaming);

		assert.ok(pieces.length > 1, `${pieces.length} pieces`);
		assert.match(shown, /^This is a practice answer from anthropic/);
	});

	test('begins with a call where the agent forces one', async () => {
		const { anthropic } = stage.practice;
		const agent = await publishAgent(stage, ({ agent }) => {
			agent.parameters.options.forceToolCallOnFirstIteration = true;
		});
		anthropic.play(PARALLEL_CALLS, 'ok');

		assert.match((await agent.say('Work out two sums.')).body.output, BOTH_RESULTS);
		assert.deepEqual(
			anthropic.calls.map(({ body }) => [body.tools.length, body.tool_choice?.type]),
			[
				[1, 'any'],
				[1, undefined],
			],
		);
	});
});

describe('a model that takes tools only through the Responses API', () => {
	const publishWith = (api) =>
		publishAgent(stage, ({ keepRows }) => {
			const [row] = keepRows('openai');
			row.model.value = 'gpt-6.2-sol';
			row.options.api = api;
		});

	test('gets them there, though its row says Chat Completions', async () => {
		const { openai } = stage.practice;
		openai.play(PARALLEL_CALLS, 'ok');

		const { body } = await (await publishWith('chat')).say('Work out two sums.');

		assert.match(body.output, BOTH_RESULTS);
		assert.match(openai.calls.at(-1).path, /responses$/);
	});

	test('completes its loop once the row says so', async () => {
		stage.practice.openai.play(PARALLEL_CALLS, 'ok');

		const { body } = await (await publishWith('responses')).say('Work out two sums.');

		assert.match(body.output, BOTH_RESULTS);
	});
});

test("a server with only Chat Completions answers in a new model's OpenAI row", async () => {
	const { openai } = stage.practice;
	const agent = await publishAgent(stage, ({ keepRows }) => {
		keepRows('openai')[0].model.value = 'a-local-model';
	});
	const notFound = { status: 404, body: '404 page not found' };
	openai.play(({ path }) => (path.endsWith('/responses') ? notFound : { text: 'Hello.' }));

	assert.equal((await agent.say('Hello?')).body.output, 'Hello.');
});

testOutcomes(stage);
testFormats(stage);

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

test('as a tool, the main node tells the agent plainly which outcome it has', async () => {
	const { anthropic, openai2 } = stage.practice;
	const agent = await publishAgent(stage, ({ tool, plugIn, unplug }) => {
		unplug(tool);
		plugIn('ai_tool', {
			name: 'Expert',
			type: `${CHAIN_NODE_TYPE}Tool`,
			typeVersion: 2,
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
	const [fresh, stale, degraded] = seen;
	assert.deepEqual([fresh.output, stale.output], ['Because.', 'Because.']);
	assert.equal(fresh.notice, 'This is an answer.');
	assert.match(stale.notice, /^STALE/);
	assert.match(degraded.notice, /^FAILED/);
});
