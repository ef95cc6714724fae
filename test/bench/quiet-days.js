// What callers wait on a workflow with a few calls an hour. Days are played on a fake clock, to the
// engine and its embedded store, and to a plain timeout with a fallback.

const { mkdtempSync, rmSync } = require('node:fs');
const { tmpdir } = require('node:os');
const { join } = require('node:path');
const { embeddedStorage } = require('../../dist/nodes/shared/stores/embedded');
const { Traffic, mean, play } = require('../shared/engine/traffic');
const { seeded } = require('../shared/engine/world');
const { FakeClock } = require('../support/fakeClock');
const { PATIENCE_DAYS, TROUBLE_DAYS, healthyPlan } = require('./support/quietDays');
const { IS_QUICK, printTable, runSection, target } = require('./support/section');

const SEEDS = IS_QUICK ? [1] : [1, 2, 3, 4, 5];
const MOST_MEAN_DELAY_S = 5;
const LEAST_SHARE = 0.95;

/** The engine with no option set. A restart opens the store's file anew, and keeps nothing else. */
function thisNode(plans) {
	const traffic = new Traffic(plans);
	const folder = mkdtempSync(join(tmpdir(), 'quiet-day-'));
	const open = () => embeddedStorage(join(folder, 'store.sqlite'));
	const [realNow, epoch] = [Date.now, Date.now()];
	Date.now = () => epoch + Math.round(traffic.clock.time);
	let storage = open();
	return {
		clock: traffic.clock,
		async ask(request) {
			traffic.store = storage.open('request').store;
			const asked = traffic.ask(request);
			// The store may take real time, during which the fake clock has no timer.
			while (asked.tookMs === undefined) await traffic.clock.runOut();
			if (asked.error) throw asked.error;
			return asked.result.final_provider;
		},
		async restart() {
			await storage.close();
			storage = open();
			traffic.restart();
		},
		async close() {
			await storage.close();
			Date.now = realNow;
			rmSync(folder, { recursive: true });
		},
	};
}

/** Tries the rows in order, and gives up on one at an error or after a silence of `timeoutMs`. */
const plainTimeout = (timeoutMs) => (plans) => {
	const clock = new FakeClock();
	async function isAnswered(plan) {
		const stopper = new AbortController();
		let cancel;
		const restartTimer = () => {
			cancel?.();
			cancel = clock.after(timeoutMs, () => stopper.abort());
		};
		restartTimer();
		const ending = await play(plan, { clock, signal: stopper.signal }, restartTimer).catch(
			() => {},
		);
		cancel();
		return ending?.type === 'finish';
	}
	async function firstToAnswer(request) {
		for (const row in plans) {
			if (await isAnswered(plans[row]({ request, at: clock.time }))) return row;
		}
	}
	const ask = async (request) => (await Promise.all([firstToAnswer(request), clock.runOut()]))[0];
	return { clock, ask, restart() {}, close() {} };
};

const ROUTERS = {
	'This node': thisNode,
	'A timeout of 60 s': plainTimeout(60_000),
	'A timeout of 10 s': plainTimeout(10_000),
};

/** The requests of the day's trouble, each with the row that answered it and its extra wait. */
async function playDay({ requests, fate }, createRouter, seed) {
	const random = seeded(seed);
	let answeredAt = -Infinity;
	const router = createRouter({
		primary: ({ request, at }) => ({
			...request.healthy,
			...(request.isTrouble && fate({ ...request, idleMs: at - answeredAt })),
		}),
		backup: ({ request }) => request.healthy,
	});
	const { clock } = router;
	const played = [];
	for (const { gapMs, restarts, ...request } of requests) {
		if (restarts) await router.restart();
		clock.time += gapMs;
		const [sentAt, healthy] = [clock.time, healthyPlan(random)];
		const row = await router.ask({ ...request, healthy, luck: random() });
		if (row === 'primary') answeredAt = clock.time;
		if (request.isTrouble) played.push({ row, delayMs: clock.time - sentAt - healthy.tookMs });
	}
	await router.close();
	return played;
}

/** For each day and then for all, a figure for each router. */
async function compare(days, figureOf) {
	const lines = [];
	for (const [label, day] of Object.entries(days)) {
		const figures = [];
		for (const createRouter of Object.values(ROUTERS)) {
			const played = [];
			for (const seed of SEEDS) played.push(...(await playDay(day, createRouter, seed)));
			if (played.some(({ row }) => !row)) throw new Error(`A request got no answer: ${label}.`);
			figures.push(mean(played.map(figureOf)));
		}
		lines.push([label, figures]);
	}
	const all = Object.keys(ROUTERS).map((_, at) => mean(lines.map(([, figures]) => figures[at])));
	return [...lines, ['All days', all]];
}

const rowsOf = (lines, format, judge) =>
	lines.map(([label, figures]) => ({
		'The first provider': label,
		...Object.fromEntries(Object.keys(ROUTERS).map((name, at) => [name, format(figures[at])])),
		...(label === 'All days' && judge(figures[0])),
	}));

runSection('Quiet days', async () => {
	printTable(
		`The mean wait beyond a healthy answer's, while the first provider is in trouble. The second is
		healthy, and every request is answered. A healthy answer begins after 0.45 to 1.8 s, and takes
		about 2 s to write. The node's engine runs on a fake clock, with its embedded store and no option
		set. The other columns fall back after an error or a silence of that length. Each day is played
		with ${SEEDS.length} seeds, so the figures do not depend on the machine.`,
		rowsOf(
			await compare(TROUBLE_DAYS, ({ delayMs }) => delayMs / 1000),
			(delay) => `${delay.toFixed(1)} s`,
			(delay) => target(`≤ ${MOST_MEAN_DELAY_S} s`, delay <= MOST_MEAN_DELAY_S),
		),
	);
	printTable(
		'The share of requests that the first provider answers, when it is slow but healthy.',
		rowsOf(
			await compare(PATIENCE_DAYS, ({ row }) => Number(row === 'primary')),
			(share) => `${Math.floor(share * 100)}%`,
			(share) => target(`≥ ${LEAST_SHARE * 100}%`, share >= LEAST_SHARE),
		),
	);
});
