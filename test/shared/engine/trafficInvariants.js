// A worker that plays steady traffic to the engine, at every rate, and checks what must always hold.

const assert = require('node:assert/strict');
const { serialize } = require('node:v8');
const { parentPort } = require('node:worker_threads');
const { FOREVER, Traffic, shareOf } = require('./traffic');

const EVERY_MS = [3_600_000, 60_000, 5000, 500, 30, 1000 / 300];
const SEEDS = [1, 2, 3];
const ROUNDING_MS = 0.001;

/** From half to twice the usual time. */
const usually = (ms, luck) => ({ firstMs: ms * 0.5 * 4 ** luck });
const isLate = ({ request }) => request.isLate;

/** Healthy traffic to learn from, and then the day itself. */
async function playDay(traffic, everyMs, count) {
	await traffic.send(60, Math.max(everyMs, 100));
	const requests = await traffic.send(count, everyMs, { isLate: true });
	for (const { calls, tookMs, result } of requests) {
		assert.ok(
			calls.every((call, index) => index === 0 || call.at >= calls[index - 1].to),
			'never two calls in flight',
		);
		assert.ok(tookMs <= traffic.settings.policy.totalTimeoutMs + ROUNDING_MS, 'within the budget');
		assert.equal(result.status, 'success', 'every answerable request is answered');
	}
	return requests;
}

const isCut = ({ message }) => message?.includes('Timeout Adapts');

const DAYS = {
	async 'a healthy row with a long tail keeps 99% of its traffic'(seed, everyMs, usualMs) {
		const traffic = new Traffic(
			{
				primary: ({ luck, request }) =>
					request.luck < 0.02 ? usually(usualMs * 8, luck) : usually(usualMs, luck),
				backup: () => {},
			},
			{ seed },
		);
		const requests = await playDay(traffic, everyMs, 1000);
		assert.ok(shareOf(requests, 'primary') >= 0.99, `it kept ${shareOf(requests, 'primary')}`);
		return requests;
	},

	async 'a learned limit costs no answer when the backup is useless'(seed, everyMs, usualMs) {
		const useless = [{ fails: 'server_error' }, { firstMs: FOREVER }, { text: '' }][seed % 3];
		const slow = (luck) => (luck < 0.5 ? { firstMs: 50_000 } : { pauseMs: 50_000 });
		const traffic = new Traffic(
			{
				primary: (call) =>
					isLate(call) && call.request.luck < seed / 3
						? slow(call.luck)
						: usually(usualMs, call.luck),
				backup: () => useless,
			},
			{ seed },
		);
		return playDay(traffic, everyMs, 100);
	},

	async 'a row that hangs or fails for some calls loses no request'(seed, everyMs, usualMs) {
		const faults = [{ firstMs: FOREVER }, { pauseMs: FOREVER }, { breaks: 'network_error' }];
		const traffic = new Traffic(
			{
				primary: (call) =>
					isLate(call) && call.luck < seed / 3
						? faults[Math.floor(call.request.luck * 3)]
						: usually(usualMs, call.luck),
				backup: () => {},
			},
			{ seed },
		);
		return playDay(traffic, everyMs, 150);
	},
};

/** What the process and the store keep of a row does not grow with its traffic. */
async function checkMemory() {
	const faulty = ({ luck }) => (luck < 0.1 ? { firstMs: FOREVER } : usually(500, luck));
	const rows = { primary: { requestsPerMinute: 100_000 } };
	const traffic = new Traffic({ primary: faulty, backup: () => {} }, { rows });
	const bytes = async () => {
		const { speed, limiter } = traffic.memories.of('chain', 'primary');
		const calls = (await traffic.store.read('chain')).cells.get('calls primary');
		assert.ok(calls.length > 0);
		return serialize([
			speed,
			{ ...limiter, clock: 0, cancelTimer: 0 },
			calls,
			await traffic.circuit('primary'),
		]).length;
	};
	await traffic.send(1000, 100);
	const early = await bytes();
	await traffic.send(4000, 100);
	assert.ok((await bytes()) < early * 1.5, 'memory stays bounded');
}

async function main() {
	const counts = { requests: 0, cuts: 0, askedAgain: 0, skipped: 0 };
	for (const [name, play] of Object.entries(DAYS)) {
		for (const everyMs of EVERY_MS) {
			for (const seed of SEEDS) {
				const requests = await play(seed, everyMs, [300, 800, 2000][seed % 3]).catch((cause) => {
					throw new Error(`${name} (seed ${seed}, every ${everyMs} ms): ${cause.message}`);
				});
				for (const { attempts, skipped } of requests.map(({ result }) => result)) {
					counts.requests += 1;
					counts.cuts += attempts.filter(isCut).length;
					counts.askedAgain += isCut(attempts[0]) && attempts.at(-1).provider === 'primary' ? 1 : 0;
					counts.skipped += skipped.length;
				}
			}
		}
	}
	await checkMemory();
	parentPort.postMessage(counts);
}

main();
