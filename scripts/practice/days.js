// Bad days: the ways in which a provider fails without simply going down.

const { createHash } = require('node:crypto');

const DEFAULT_SETTINGS = {
	seed: 1,
	/** A healthy answer. */
	firstTokenMs: 600,
	writingMs: 2000,
	/** The share of calls that hang or stall, and the share of prompts that are hard. */
	share: 0.25,
	hardShare: 0.1,
	/** How long a queue, a thought or a long answer takes. */
	slowMs: 30_000,
	/** How long a late start or a slow failure takes. */
	lateMs: 5000,
	outageMs: 10_000,
	keepAliveMs: 1000,
	/** The rate limit: a bucket of `limit` requests that refills in `windowMs`. */
	limit: 60,
	windowMs: 60_000,
	/** The bad period, counted from when the day is made. The provider is healthy outside it. */
	fromMs: 0,
	untilMs: Infinity,
};
const LONG_TAIL_SHARE = 0.02;
const POISON = /poison/i;

function takeToken(bucket, elapsedMs, { limit, windowMs }) {
	const tokenMs = windowMs / limit;
	const missingMs = Math.max(0, bucket.fullAtMs - elapsedMs);
	const waitMs = missingMs - (limit - 1) * tokenMs;
	if (waitMs <= 0) {
		bucket.fullAtMs = elapsedMs + missingMs + tokenMs;
		const remaining = Math.max(0, limit - 1 - Math.ceil(missingMs / tokenMs));
		return { rateLimit: { limit, remaining, resetMs: Math.ceil(missingMs + tokenMs) } };
	}
	const rateLimit = { limit, remaining: 0, resetMs: Math.ceil(missingMs) };
	const retryAfterSeconds = Math.ceil(waitMs / 1000);
	return { fault: '429', delayMs: 0, retryAfterSeconds, rateLimit };
}

/**
 * `strikes` says whether a day is meant for the first provider or for all. `change(call, settings)`
 * gives what differs from a healthy step, if anything. `call.luck` is a new draw from 0 to 1 for
 * each call; `call.isHard` depends on the prompt alone, so that all providers agree on it.
 */
const DAYS = {
	healthy: { strikes: 'all', change: () => {} },
	'long-tail': {
		strikes: 'all',
		change: ({ luck }, { lateMs }) => luck < LONG_TAIL_SHARE && { delayMs: lateMs },
	},
	'all-hang': { strikes: 'first', change: () => ({ fault: 'hang' }) },
	'some-hang': {
		strikes: 'first',
		change: ({ luck }, { share }) => luck < share && { fault: 'hang' },
	},
	'some-stall': {
		strikes: 'first',
		change: ({ luck }, { share }) => luck < share && { fault: 'stall' },
	},
	'only-keep-alives': {
		strikes: 'first',
		change: (_, { keepAliveMs }) => ({ fault: 'keep-alive', keepAliveMs }),
	},
	queue: { strikes: 'first', change: (_, { slowMs }) => ({ delayMs: slowMs }) },
	'slow-for-all': { strikes: 'all', change: (_, { slowMs }) => ({ delayMs: slowMs }) },
	flaky: {
		strikes: 'first',
		change: ({ index }, { lateMs }) => index % 2 === 0 && { fault: '500', delayMs: lateMs },
	},
	'empty-answers': { strikes: 'first', change: () => ({ fault: 'empty' }) },
	'short-outage': {
		strikes: 'first',
		change: ({ elapsedMs }, { fromMs, outageMs }) =>
			elapsedMs < fromMs + outageMs && { fault: '500', delayMs: 0 },
	},
	'slow-prompts': {
		strikes: 'all',
		change: ({ isHard }, { slowMs }) => isHard && { delayMs: slowMs },
	},
	'silent-thinking': {
		strikes: 'first',
		change: ({ isHard }, { slowMs }) => isHard && { thinkingMs: slowMs, silentThinking: true },
	},
	thinking: {
		strikes: 'all',
		change: ({ isHard }, { slowMs }) => isHard && { thinkingMs: slowMs },
	},
	'long-writing': {
		strikes: 'all',
		change: ({ isHard }, { slowMs }) => isHard && { writingMs: slowMs },
	},
	'poison-prompts': {
		strikes: 'all',
		change: ({ prompt }) => POISON.test(prompt) && { fault: '500' },
	},
	'rate-limit': {
		strikes: 'first',
		change: ({ bucket, elapsedMs }, settings) => takeToken(bucket, elapsedMs, settings),
	},
};

/** From 0 to 1, and always the same for the same keys. */
const draw = (...keys) =>
	createHash('sha256').update(keys.join('\n')).digest().readUInt32BE() / 2 ** 32;

/** The text of the user's last turn, in any of the protocols. */
function promptOf({ messages, contents, input }) {
	if (typeof input === 'string') return input;
	const turn = (messages ?? contents ?? input).findLast(({ role }) => role === 'user');
	const content = turn?.content ?? turn?.parts ?? '';
	return typeof content === 'string' ? content : content.map(({ text }) => text).join('');
}

function readSettings(given) {
	for (const [key, value] of Object.entries(given)) {
		if (!Object.hasOwn(DEFAULT_SETTINGS, key)) {
			throw new RangeError(`"${key}" is not one of ${Object.keys(DEFAULT_SETTINGS).join(', ')}`);
		}
		if (!(value >= 0)) throw new RangeError(`"${key}" must be a number, 0 or more`);
	}
	return { ...DEFAULT_SETTINGS, ...given };
}

/** A step function for one provider's `play`. The day starts now, by the clock `now`. */
function badDay(name, { now = () => performance.now(), ...given } = {}) {
	if (!Object.hasOwn(DAYS, name))
		throw new RangeError(`"${name}" is not one of ${Object.keys(DAYS).join(', ')}`);
	const settings = readSettings(given);
	const { seed, firstTokenMs, writingMs, hardShare, fromMs, untilMs } = settings;
	const healthy = { delayMs: firstTokenMs, writingMs };
	const startedAt = now();
	const bucket = { fullAtMs: 0 };
	let count = 0;

	return ({ path, body }) => {
		const elapsedMs = now() - startedAt;
		if (elapsedMs < fromMs || elapsedMs >= untilMs) return healthy;
		const index = count++;
		const prompt = promptOf(body);
		// The provider's name is in the draw, or two providers would have their bad luck together.
		const luck = draw(seed, path.split('/')[1], index);
		const isHard = draw(seed, prompt) < hardShare;
		const call = { index, elapsedMs, prompt, luck, isHard, bucket };
		return { ...healthy, ...DAYS[name].change(call, settings) };
	};
}

module.exports = { DAYS, badDay };
