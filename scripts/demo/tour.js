// The story that `npm start` tells. Every step also checks what it shows.

const { isDeepStrictEqual } = require('node:util');

const PROMPT = 'Why should a workflow have more than one LLM provider?';
const MAX_REQUESTS_TO_OPEN = 5;
const REQUESTS_TO_LEARN = 20;

function describeAttempt({ provider, http_status, valid, fail_reason }) {
	return `${provider} ${http_status ?? '-'} ${valid ? 'ok' : fail_reason}`;
}

const indent = (text) => text.replace(/^/gm, '     ');

function expect(what, actual, expected) {
	if (isDeepStrictEqual(actual, expected)) return;
	throw new Error(
		`Expected ${what} to be ${JSON.stringify(expected)}, but got ${JSON.stringify(actual)}.`,
	);
}

function stepsOf({ practice, sample, credentials }) {
	const providers = [practice.anthropic, practice.openai, practice.gemini];

	async function ask(prompt) {
		const { status, body, text } = await sample.ask({ prompt });
		if (!body?.attempts) throw new Error(`The webhook answered ${status}: ${text}`);
		console.log(`   ${status} ${body.status}: ${body.attempts.map(describeAttempt).join(' → ')}`);
		return { ...body, httpStatus: status };
	}

	/** Shows the Slack messages since the last call, each of which must match its pattern. */
	function showAlerts(...patterns) {
		const messages = practice.slack.messages.splice(0);
		for (const { channel, thread_ts, text } of messages) {
			console.log(`   Practice Slack, ${channel}${thread_ts ? ', in the thread' : ''}:
${indent(text)}`);
		}
		const matches = patterns.map((pattern) => messages.some(({ text }) => pattern.test(text)));
		expect(
			'the Slack messages',
			[messages.length, ...matches],
			[patterns.length, ...patterns.map(() => true)],
		);
	}

	return {
		async 'All is well: the first provider answers'() {
			const reply = await ask(PROMPT);
			console.log(indent(reply.output));
			expect('the provider', reply.final_provider, 'anthropic');
		},

		async 'Anthropic hangs: the chain has learned its speed, and gives up long before the timeout'() {
			for (let count = 0; count < REQUESTS_TO_LEARN; count++) await sample.ask({ prompt: PROMPT });
			practice.anthropic.play('hang', 'ok');
			expect('the provider', (await ask(PROMPT)).final_provider, 'openai');
			const [{ message }] = (await sample.lastItem()).attempts;
			console.log(indent(message));
			expect('the limit to be a learned one', message.includes('Timeout Adapts'), true);
		},

		async 'The Anthropic key is wrong: OpenAI answers, so Slack stays quiet'() {
			await credentials.anthropic.update({ apiKey: 'practice-wrong-key-0000' });
			const reply = await ask(PROMPT);
			console.log(indent(reply.output));
			expect('the first failure', reply.attempts[0].fail_reason, 'auth_failed');
			expect('the provider', reply.final_provider, 'openai');
			showAlerts();
		},

		async 'It keeps failing: its circuit opens, and it is no longer called'() {
			let isSkipped = false;
			for (let count = 0; count < MAX_REQUESTS_TO_OPEN && !isSkipped; count++) {
				isSkipped = (await ask(PROMPT)).attempts[0].provider !== 'anthropic';
			}
			const [skipped] = (await sample.lastItem()).skipped;
			expect('the reason for skipping', skipped?.reason, 'circuit_open');
			console.log(indent(`${skipped.provider} is skipped until ${skipped.retry_at}`));
			showAlerts();
		},

		async 'Every provider is down: a question asked before gets its stale answer'() {
			providers.forEach((provider) => provider.play('no-credit'));
			const reply = await ask(PROMPT);
			console.log(indent(reply.output));
			expect('the reply', [reply.httpStatus, reply.stale], [200, true]);
			showAlerts(/is down/);
		},

		async 'Still down, and a new question: a 503, and no second alert for the same outage'() {
			const reply = await ask('What has nobody asked before?');
			console.log(indent(reply.output));
			expect('the reply', [reply.httpStatus, reply.degraded], [503, true]);
			showAlerts();
		},

		async 'The key is corrected and the providers are back: Anthropic answers at once'() {
			providers.forEach((provider) => provider.play());
			await credentials.anthropic.update({ apiKey: practice.anthropic.apiKey });
			expect('the provider', (await ask(PROMPT)).final_provider, 'anthropic');
			showAlerts(/The outage hit 2 requests/);
		},
	};
}

async function runTour(stage) {
	for (const [index, [title, step]] of Object.entries(stepsOf(stage)).entries()) {
		console.log(`\n${index + 1}. ${title}`);
		await step();
	}
}

module.exports = { runTour };
