// A worker that plays seeded schedules through the engine and checks what must always hold.

const assert = require('node:assert/strict');
const { circuitsIn } = require('../../../dist/nodes/shared/engine/breaker/circuitCell');
const { parentPort, workerData } = require('node:worker_threads');
const { World } = require('./world');

const ROUNDING_MS = 0.001;
const MOST_PROBES = 3;

/** The calls are in the order in which they began. */
const overlap = (calls) =>
	calls.some((call, index) => index > 0 && call.from < calls[index - 1].to);

function checkRequest(request, { calls, settings: { policy }, storeDelayMs }) {
	const own = calls.filter((call) => call.request === request);
	assert.equal(request.endings.length, 1, 'one outcome a request');
	assert.ok(!overlap(own), 'never two calls in flight');

	const [{ result, error, at }] = request.endings;
	const tookMs = at - request.startedAt - request.storeMs;
	assert.ok(tookMs <= policy.totalTimeoutMs + ROUNDING_MS, 'never past the budget');
	assert.ok(
		own.every((call) => call.to <= Math.min(at, request.stoppedAt ?? at)),
		'no call outlives its request',
	);

	assert.equal(request.logged.length, 1, 'logged once, however it ends');
	const [logged] = request.logged;
	assert.equal(logged.result.status, result?.status ?? 'stopped', 'logged as it ended');
	assert.equal(logged.attempts.length, own.length, 'every call is logged');
	if (!result) {
		assert.equal(error, 'stopped', 'only stopping rejects');
		assert.ok(at - request.stoppedAt <= 4 * storeDelayMs, 'stopping ends it at once');
		return;
	}
	assert.equal(result.attempts.length, own.length, 'every call is told');
	if (result.degraded) return;

	const [verdict, scope, question, givenAt] = result.output.split(' ');
	assert.equal(verdict, 'good', 'no invalid answer');
	assert.deepEqual([scope, question], [request.scope, request.question], 'no answer across scopes');
	const windowMs = result.stale ? policy.cacheWindowMs : result.cached ? policy.freshCacheMs : 0;
	assert.ok(at - givenAt <= windowMs + 4 * storeDelayMs + ROUNDING_MS, 'no answer past its window');
}

async function checkNoCircuitIsStuck(world) {
	const circuits = async () => circuitsIn((await world.memory.read('chain')).cells);
	assert.ok(
		(await circuits()).every(({ circuit }) => !circuit.lease),
		'every lease is handed back',
	);

	world.healed = true;
	world.clock.time += 61_000;
	const { rows } = world.settings;
	for (const row of rows) {
		world.settings = {
			...world.settings,
			rows: [row],
			policy: { ...world.settings.policy, freshCacheMs: 0 },
		};
		for (let count = 0; count < MOST_PROBES; count++) {
			const request = world.ask();
			await world.clock.runOut();
			assert.equal(request.endings[0].result.status, 'success', 'a healed row answers again');
		}
	}
	assert.ok(
		(await circuits()).every(({ circuit }) => circuit.state === 'closed'),
		'its circuit closes',
	);
}

async function simulate(seed) {
	const world = new World(seed);
	const spanMs = world.pick(10, 3000, 40_000);
	for (let count = world.pick(2, 6, 12); count > 0; count--) {
		const cancelAfterMs = world.random() < 0.15 ? world.random() * 3000 : undefined;
		world.clock.after(world.random() * spanMs, () => world.ask({ cancelAfterMs }));
	}
	await world.clock.runOut();

	for (const request of world.requests) checkRequest(request, world);
	const probes = world.calls.filter((call) => call.isProbe);
	for (const { name } of world.settings.rows) {
		assert.ok(!overlap(probes.filter(({ row }) => row === name)), 'at most one probe');
	}
	const seen = world.requests.map(({ endings: [{ result }] }) =>
		result?.cached ? 'cached' : (result?.status ?? 'stopped'),
	);
	await checkNoCircuitIsStuck(world);
	return [...seen, ...probes.map(() => 'probe')];
}

async function main() {
	const counts = { success: 0, cached: 0, stale: 0, degraded: 0, stopped: 0, probe: 0 };
	for (let seed = 1; seed <= workerData.schedules; seed++) {
		const seen = await simulate(seed).catch((cause) => {
			throw new Error(`Seed ${seed}: ${cause.message}`, { cause });
		});
		for (const kind of seen) counts[kind]++;
	}
	parentPort.postMessage({ counts });
}

main();
