// The story that `npm start` tells. Every step also checks what it shows.

const { isDeepStrictEqual } = require('node:util');

const PROMPT = 'Why should a workflow have more than one LLM provider?';
const MAX_REQUESTS_TO_OPEN = 5;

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

	function showAlert(expectedCount) {
		const { messages } = practice.slack;
		expect('the number of Slack messages', messages.length, expectedCount);
		console.log(`   Practice Slack, ${messages.at(-1).channel}:\n${indent(messages.at(-1).text)}`);
	}

	return {
		async 'All is well: the first provider answers'() {
			const reply = await ask(PROMPT);
			console.log(indent(reply.output));
			expect('the provider', reply.final_provider, 'anthropic');
		},

		async 'The Anthropic key is wrong: OpenAI answers'() {
			await credentials.anthropic.update({ apiKey: 'practice-wrong-key-0000' });
			const reply = await ask(PROMPT);
			console.log(indent(reply.output));
			expect('the first failure', reply.attempts[0].fail_reason, 'auth_failed');
			expect('the provider', reply.final_provider, 'openai');
		},

		async 'It keeps failing: its circuit opens, and it is no longer called'() {
			let isSkipped = false;
			for (let count = 0; count < MAX_REQUESTS_TO_OPEN && !isSkipped; count++) {
				isSkipped = (await ask(PROMPT)).attempts[0].provider !== 'anthropic';
			}
			const [skipped] = (await sample.lastItem()).skipped;
			expect('the reason for skipping', skipped?.reason, 'circuit_open');
			console.log(indent(`${skipped.provider} is skipped until ${skipped.retry_at}`));
			expect('the number of Slack messages', practice.slack.messages.length, 0);
		},

		async 'Every provider is down: a question asked before gets its stale answer'() {
			providers.forEach((provider) => provider.play('no-credit'));
			const reply = await ask(PROMPT);
			console.log(indent(reply.output));
			expect('the reply', [reply.httpStatus, reply.stale], [200, true]);
			showAlert(1);
		},

		async 'Still down, and a new question: a 503, and an alert'() {
			const reply = await ask('What has nobody asked before?');
			console.log(indent(reply.output));
			expect('the reply', [reply.httpStatus, reply.degraded], [503, true]);
			showAlert(2);
		},

		async 'The key is corrected and the providers are back: Anthropic answers at once'() {
			providers.forEach((provider) => provider.play());
			await credentials.anthropic.update({ apiKey: practice.anthropic.apiKey });
			expect('the provider', (await ask(PROMPT)).final_provider, 'anthropic');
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
