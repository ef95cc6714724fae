// How long the hardest inputs make the event loop stand still.

const assert = require('node:assert/strict');
const { setTimeout: sleep } = require('node:timers/promises');
const { createChain } = require('../..');
const { validateText } = require('../../dist/nodes/shared/validation/validate');
const { Group } = require('../../dist/nodes/shared/options/field');
const { readRules } = require('../../dist/nodes/shared/settings/rules');
const { asCount, asMs } = require('./support/format');
const { HARD_JSON, PLACES, numbered } = require('./support/hardJson');
const { MODEL, startProvider } = require('./support/provider');
const { printTable, runSection, target } = require('./support/section');

const MEGABYTE = 2 ** 20;
const CALLERS = 14;
const LONGEST_BLOCK_MS = 1000;
const HUGE = 15 * MEGABYTE;
const filled = (piece, length = HUGE) => piece.repeat(length / Buffer.byteLength(piece));
const propertiesOf = (count, make) =>
	Object.fromEntries(numbered(count, (n) => [`field${n}`, make(n)]));

const KEYWORD = { requiredKeywords: 'parcel' };
const ANY_JSON = { requireJson: true };
const ALMOST_WORDS = `"${'word'.repeat(15)}!"`;

// prettier-ignore
/** Each gives the rules, the reply and how many callers send them at once. */
const HARD_INPUTS = {
	'160 KB of combining marks, a keyword': () => [KEYWORD, `a${filled('\u0301\u0316', 160_000)}`],
	'15 MB of tab-separated text, a keyword': () => [KEYWORD, filled('a\t')],
	'15 MB of a keyword inside words': () => [{ requiredKeywords: 'a' }, filled('banana ')],
	'15 MB of JSON escapes, a keyword': () => [{ ...KEYWORD, ...ANY_JSON }, `"${filled('a\\n')}"`],
	'15 MB of small code fences': () => [ANY_JSON, filled('```\n{}\n```\n')],
	'15 MB of small JSON values': () => [ANY_JSON, filled('{"a":1}\n')],
	'15 MB of small JSON values between spaces': () => [ANY_JSON, filled('["a"]'.padEnd(195))],
	'15 MB of empty objects in a list': () => [ANY_JSON, `[${filled('{},')}{}]`],
	'15 MB of records in a list': () => [ANY_JSON, `[${filled('{"parcel":4711},')}{}]`],
	'A 14 MB list of keys, as text': () => [{ requiredKeys: filled('a,', 14 * MEGABYTE) }],
	'A 14 MB list of keywords, as an array': () => [{ requiredKeywords: Array(3.5e6).fill('a') }],
	'14 callers, a pattern that backtracks': () => [{ jsonSchema: { pattern: '^([a-zA-Z0-9]+\\s?)*$' } }, ALMOST_WORDS, CALLERS],
	'14 callers, the same with lookahead': () => [{ jsonSchema: { pattern: '^(?=w)([a-zA-Z0-9]+\\s?)*$' } }, ALMOST_WORDS, CALLERS],
	'A schema of 1,600 typed properties': () => [{ jsonSchema: { properties: propertiesOf(1600, () => ({ type: 'string', maxLength: 9 })) } }, '{}'],
	'A schema of 2,400 patterns': () => [{ jsonSchema: { properties: propertiesOf(2400, (n) => ({ pattern: `^a${n}` })) } }, '{}'],
};

const turnsOf = (count) =>
	numbered(count, (n) => ({ role: n % 2 ? 'assistant' : 'user', content: 'Yes.' }));

// prettier-ignore
/** Each gives one caller's request. */
const HARD_REQUESTS = {
	'8 MB of prompt': (caller) => ({ prompt: caller + filled('é"\n', 8e6) }),
	'19,999 turns': () => ({ messages: turnsOf(19_999) }),
	'A schema of 1,600 properties, each its own': (caller) => ({ prompt: 'Question 1.', validation: { json_schema: { title: `${caller}`, properties: propertiesOf(1600, () => ({ maxLength: 9 })) } } }),
};

/** A table's row, with the longest wait of a timer that is due every millisecond. */
async function timed(name, callers, work) {
	globalThis.gc();
	let longestMs = 0;
	let lastTick = performance.now();
	const timer = setInterval(() => {
		longestMs = Math.max(longestMs, performance.now() - lastTick);
		lastTick = performance.now();
	}, 1);
	const [outcome] = await Promise.all(numbered(callers, work));
	await sleep(5);
	clearInterval(timer);
	return {
		Input: name,
		Outcome: outcome,
		'Longest block': asMs(longestMs),
		...target(`≤ ${asCount(LONGEST_BLOCK_MS)} ms`, longestMs <= LONGEST_BLOCK_MS),
	};
}

async function judge(validation, reply) {
	try {
		const rules = readRules(new Group(validation), 'node');
		return (await validateText(reply, rules)).failure?.reason ?? 'accepted';
	} catch (error) {
		assert.equal(error.name, 'InputError');
		return 'rules refused';
	}
}

async function measureChecks() {
	const rows = [];
	for (const [name, make] of Object.entries(HARD_INPUTS)) {
		const [validation, reply, callers = 1] = make();
		rows.push(await timed(name, callers, () => judge(validation, reply)));
	}
	printTable('While rules are read and a reply is checked. One run each.', rows);
}

const chainOn = (account, options) =>
	createChain({
		providers: [{ provider: 'openai', model: MODEL, ...account }],
		repairAttempts: 0,
		retryBackoffMs: [],
		...options,
	});

const outcomeOf = ({ attempts, status }) => attempts[0]?.fail_reason ?? status;

async function measureReplies(account) {
	const request = { prompt: 'Hi', tools: [{ name: 'track' }] };
	const rows = [];
	for (const json of Object.keys(HARD_JSON)) {
		for (const place of Object.keys(PLACES)) {
			const chain = chainOn(account({ json, place }), { validation: ANY_JSON });
			rows.push(
				await timed(`${json}, ${place}`, CALLERS, () => chain.run(request).then(outcomeOf)),
			);
		}
	}
	printTable(`Whole requests by ${CALLERS} callers at once, who all get this JSON.`, rows);
}

async function measureRequests(account) {
	const rows = [];
	for (const [name, make] of Object.entries(HARD_REQUESTS)) {
		const made = numbered(CALLERS, make);
		const chain = chainOn(account({ shape: 'json' }));
		rows.push(await timed(name, CALLERS, (caller) => chain.run(made[caller]).then(outcomeOf)));
	}
	printTable(`Whole requests by ${CALLERS} callers at once, who all send this.`, rows);
}

runSection('Stalls', async () => {
	const account = await startProvider();
	await measureChecks();
	await measureReplies(account);
	await measureRequests(account);
});
