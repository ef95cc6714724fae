// @ts-check
// A week of practice traffic with a bad weekend, played in seconds on a clock that is moved by hand.

const { PROVIDER_CREDENTIAL_TYPES } = require('../n8n/sample');
const { runNode } = require('../../test/support/host');
const { providersOf } = require('../../test/support/rows');

const HOUR_MS = 3_600_000;
const HOURS = 168;

/** The prices are made up, in USD per million tokens. */
const ROWS = [
	{ provider: 'anthropic', model: 'claude-haiku-5-5', inputPrice: 100, outputPrice: 500 },
	{ provider: 'openai', model: 'gpt-6-luna', inputPrice: 50, outputPrice: 400 },
	{ provider: 'gemini', model: 'gemini-3.5-flash-lite', inputPrice: 30, outputPrice: 250 },
];

/** @typedef {{ name: string, everyHours: number, callers?: string[], options?: object, deadKey?: string }} Workflow */

/** @type {Workflow[]} */
const WORKFLOWS = [
	{ name: 'Support bot', everyHours: 1, deadKey: 'gemini' },
	{
		name: 'Client API',
		everyHours: 2,
		callers: ['acme', 'globex', 'acme'],
		options: { scopeDailyBudgetUsd: 0.1, monthlyBudgetUsd: 2 },
	},
	{ name: 'Sort the inbox', everyHours: 5 },
	{ name: 'Weekly digest', everyHours: 100 },
];

/** @param {string} provider @param {number} hour */
function stepAt(provider, hour) {
	if (provider === 'anthropic') return (hour >= 120 && hour <= 131) || hour === 40 ? '529' : 'ok';
	return hour >= 125 && hour <= 127 ? '500' : 'ok';
}

/** @param {any} practice @param {Workflow} workflow @param {number} hour */
function ask(practice, { name, callers, options, deadKey }, hour) {
	const credentials = ROWS.map(({ provider }) => {
		const { apiKey, baseUrl } = practice[provider];
		const type = /** @type {Record<string, string>} */ (PROVIDER_CREDENTIAL_TYPES)[provider];
		return [type, { baseUrl, apiKey: provider === deadKey ? 'revoked' : apiKey }];
	});
	const caller = callers && { cacheScope: callers[hour % callers.length] };
	return runNode({
		workflowId: name.replaceAll(' ', ''),
		workflowName: name,
		executionId: String(4000 + hour),
		credentials: Object.fromEntries(credentials),
		parameters: {
			// Most questions recur, so that an outage has earlier answers to serve.
			prompt: `Question ${hour % 3 ? hour % 3 : hour}`,
			providers: providersOf(ROWS),
			options: { retryBackoffMs: '', maxTokens: 20, ...options, ...caller },
		},
	});
}

/** Plays the week up to now, and resolves to the report's page. @param {any} practice */
async function reportOfAWeek(practice) {
	const realNow = Date.now;
	try {
		for (let hour = 0; hour <= HOURS; hour++) {
			Date.now = () => realNow() - (HOURS - hour + 0.1) * HOUR_MS;
			for (const { provider } of ROWS) practice[provider].play(stepAt(provider, hour));
			for (const workflow of WORKFLOWS) {
				if (hour % workflow.everyHours === 0) await ask(practice, workflow, hour);
			}
		}
	} finally {
		Date.now = realNow;
	}
	const parameters = { operation: 'report', allChains: true, periodHours: HOURS, filter: '{}' };
	return (await runNode({ parameters })).success[0].html;
}

module.exports = { reportOfAWeek };
