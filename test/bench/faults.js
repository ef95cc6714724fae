// What a caller gets when the first provider fails and the second is healthy.

const assert = require('node:assert/strict');
const { setTimeout: sleep } = require('node:timers/promises');
const { startN8n } = require('../../scripts/n8n');
const { startPractice } = require('../../scripts/practice');
const { freePort } = require('../../scripts/system/ports');
const { IS_QUICK, printTable, runSection, target } = require('./support/section');
const { publishBuiltIn, publishChain } = require('./support/workflows');

/** Past this node's default timeout of 60 s. */
const PATIENCE_SECONDS = IS_QUICK ? 8 : 75;
const CHAIN_OPTIONS = IS_QUICK ? { timeoutSeconds: 3 } : {};
/** A request that takes longer is only waiting, so the next can start without disturbing it. */
const HEAD_START_MS = 400;

const SCHEMA = {
	type: 'object',
	properties: { city: { type: 'string' } },
	required: ['city'],
};
const PROSE_ANSWER = 'The second provider says Paris.';
const JSON_ANSWER = { city: 'Paris' };

/** In the order in which they start: the slowest first, so that the others pass while they wait. */
const FAULTS = [
	{ fault: 'hang', label: 'Hangs' },
	{ fault: 'trickle', label: 'Trickles for ever' },
	{ fault: '500', label: '500' },
	{ fault: '529', label: '529, overloaded' },
	{ fault: '429', label: '429, rate limit' },
	{ fault: 'refused', label: 'Connection refused' },
	{ fault: 'reset', label: 'Connection reset' },
	{ fault: '401', label: '401, bad key' },
	{ fault: 'no-credit', label: '400, no credit' },
	{ fault: 'too-long', label: '400, prompt too long' },
	{ fault: 'html', label: '200, an HTML page' },
	{ fault: 'empty', label: '200, empty' },
	{ fault: 'truncated', label: '200, truncated' },
	{ fault: 'refusal', label: '200, a refusal' },
	{ fault: 'prose', label: '200, prose for JSON', schema: SCHEMA },
	{ fault: 'off-schema', label: '200, JSON off the schema', schema: SCHEMA },
];

const OURS = {
	publish: (n8n, accounts, schema) =>
		publishChain(n8n, accounts, { schema, options: CHAIN_OPTIONS }),
	json: JSON_ANSWER,
};
const BUILT_IN = {
	publish: (n8n, accounts, schema) => publishBuiltIn(n8n, accounts, { schema }),
	// The Structured Output Parser asks the model to wrap its answer.
	json: { output: JSON_ANSWER },
};

/** A workflow with providers of its own, so that trials can run side by side. */
async function setUpTrial(n8n, { publish, json }, { fault, schema }) {
	const { anthropic, openai, gemini } = await startPractice();
	const healthy = { text: schema ? JSON.stringify(json) : PROSE_ANSWER };
	const rightAnswer = schema ? JSON.stringify(JSON_ANSWER) : PROSE_ANSWER;
	const publishWith = (first) => publish(n8n, { anthropic: first, openai, gemini }, schema);
	anthropic.play(healthy);
	openai.play(healthy);

	// This warms the workflow up, and proves that only the fault can be to blame for a failure.
	let workflow = await publishWith(anthropic);
	const { body, text } = await workflow.ask('Is anyone there?');
	assert.equal(workflow.answerIn(body), rightAnswer, `With no fault, the caller got ${text}`);
	assert.deepEqual([anthropic.calls.length, openai.calls.length], [1, 0]);

	if (fault === 'refused') {
		workflow = await publishWith({ ...anthropic, baseUrl: `http://127.0.0.1:${await freePort()}` });
	} else {
		anthropic.play(fault);
	}
	return { ...workflow, rightAnswer };
}

function describe({ status, body }, { answerIn, rightAnswer }) {
	if (status !== 200) return `an error (${status})`;
	const answer = answerIn(body);
	if (answer === rightAnswer) return 'the answer';
	return answer?.length > 0 ? 'the bad reply, as a success' : 'an empty success';
}

async function runTrial(trial) {
	const signal = AbortSignal.timeout(PATIENCE_SECONDS * 1000);
	const startedAt = performance.now();
	try {
		const outcome = describe(await trial.ask('What is the capital of France?', { signal }), trial);
		const seconds = (performance.now() - startedAt) / 1000;
		return { outcome, after: `${seconds.toFixed(seconds < 10 ? 2 : 0)} s` };
	} catch (error) {
		if (!signal.aborted) throw error;
		return { outcome: 'nothing yet', after: `${PATIENCE_SECONDS} s` };
	}
}

runSection('Faults in real n8n', async () => {
	// Some executions will still be waiting at the end.
	const n8n = await startN8n({ env: { N8N_GRACEFUL_SHUTDOWN_TIMEOUT: '1' } });

	const trials = [];
	for (const fault of FAULTS) {
		trials.push(await setUpTrial(n8n, OURS, fault), await setUpTrial(n8n, BUILT_IN, fault));
	}
	const running = [];
	for (const trial of trials) {
		running.push(runTrial(trial));
		await Promise.race([running.at(-1), sleep(HEAD_START_MS)]);
	}
	const results = await Promise.all(running);

	const settings = IS_QUICK
		? `But for this node's timeout, cut to ${CHAIN_OPTIONS.timeoutSeconds} s, timeouts and retries are the defaults`
		: 'Timeouts and retries are the defaults';
	printTable(
		`Anthropic has the fault on every call, and OpenAI is healthy. Each cell is the first request to
		meet the fault, after one healthy answer, so no circuit is open and little is learned. n8n's
		side is Basic LLM Chain with "Enable Fallback Model"; for the last two faults it has the
		Structured Output Parser (Auto-Fix Format off, its default) and this node has the same schema.
		${settings} (n8n's Anthropic model has no option for either), and the caller gives up after
		${PATIENCE_SECONDS} s.`,
		FAULTS.map(({ label }, index) => {
			const [ours, builtIn] = results.slice(index * 2);
			return {
				Fault: label,
				'This node gives': `${ours.outcome}, ${ours.after}`,
				"n8n's fallback model gives": `${builtIn.outcome}, ${builtIn.after}`,
				...target('the answer', ours.outcome === 'the answer'),
			};
		}),
	);
});
