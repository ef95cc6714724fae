// The days of the quiet benchmark. `fate` says how the first provider departs from a healthy answer.

const { FOREVER } = require('../../shared/engine/traffic');

const MINUTE = 60_000;
const HOUR = 60 * MINUTE;

/** A first token after 0.45 to 1.8 s, and then 30 to 90 words, at 20 to 45 ms each. */
function healthyPlan(random) {
	const firstMs = 450 * 4 ** random();
	const words = 30 + Math.floor(60 * random());
	const wordMs = 20 + 25 * random();
	return { firstMs, words, wordMs, pauseMs: wordMs, tookMs: firstMs + (words + 1) * wordMs };
}

/** Each request comes `gapMs` after the end of the one before. */
const healthy = (count, gapMs) => Array.from({ length: count }, () => ({ gapMs }));
const trouble = (count, gapMs, more) =>
	healthy(count, gapMs).map((request) => ({ ...request, isTrouble: true, ...more }));

/** The same requests in groups of `size`, with `apartMs` between the groups. */
const inGroups = (size, apartMs, requests) =>
	requests.map((request, index) => (index % size ? request : { ...request, gapMs: apartMs }));

const afterRestart = ([first, ...others]) => [{ ...first, restarts: true }, ...others];

const hangs = () => ({ firstMs: FOREVER });

const TROUBLE_DAYS = {
	'A call an hour, and it hangs for half a day': {
		requests: [...healthy(24, HOUR), ...trouble(12, HOUR)],
		fate: hangs,
	},
	'Four calls an hour, and it hangs for four hours after a restart': {
		requests: [...healthy(30, 15 * MINUTE), ...afterRestart(trouble(16, 15 * MINUTE))],
		fate: hangs,
	},
	'The same, for two whole days': {
		requests: [...healthy(30, 15 * MINUTE), ...afterRestart(trouble(192, 15 * MINUTE))],
		fate: hangs,
	},
	'It hangs from the first call of a new workflow': {
		requests: trouble(36, 5 * MINUTE),
		fate: hangs,
	},
	'The same, but another workflow has used that model': {
		requests: [...healthy(20, 5 * MINUTE), ...trouble(36, 5 * MINUTE, { chainName: 'new' })],
		fate: hangs,
	},
	'A gateway fails every call after 45 s': {
		requests: [...healthy(10, 20 * MINUTE), ...trouble(15, 20 * MINUTE)],
		fate: () => ({ firstMs: 45_000, fails: 'server_error' }),
	},
	'In short chats, one call in five hangs': {
		requests: inGroups(4, HOUR, [...healthy(20, MINUTE), ...trouble(60, MINUTE)]),
		fate: ({ luck }) => luck < 0.2 && hangs(),
	},
	'In a daily batch, one answer in five stalls': {
		requests: inGroups(80, 24 * HOUR, [...healthy(80, 0), ...afterRestart(trouble(80, 0))]),
		fate: ({ luck }) => luck < 0.2 && { pauseMs: FOREVER },
	},
	'It writes twenty times slower for three hours': {
		requests: [...healthy(20, 6 * MINUTE), ...trouble(30, 6 * MINUTE)],
		fate: ({ healthy: { wordMs } }) => ({ wordMs: 20 * wordMs }),
	},
};

const PATIENCE_DAYS = {
	'It thinks in silence for 5 to 50 s': {
		requests: trouble(60, 20 * MINUTE),
		fate: ({ luck }) => ({ firstMs: 5000 + 45_000 * luck }),
	},
	'It begins to think for 30 s about one prompt in four': {
		requests: [...healthy(30, 20 * MINUTE), ...trouble(80, 20 * MINUTE)],
		fate: ({ luck }) => luck < 0.25 && { firstMs: 30_000 },
	},
	'A local model, tried warm, loads for 40 s when idle': {
		requests: [...healthy(10, 20_000), ...inGroups(3, 2 * HOUR, trouble(60, 20_000))],
		fate: ({ idleMs }) => idleMs > 5 * MINUTE && { firstMs: 40_000 },
	},
	'One answer in ten is thirty times as long': {
		requests: [...healthy(20, 20 * MINUTE), ...trouble(60, 20 * MINUTE)],
		fate: ({ luck, healthy: { words } }) => luck < 0.1 && { words: 30 * words },
	},
};

module.exports = { PATIENCE_DAYS, TROUBLE_DAYS, healthyPlan };
