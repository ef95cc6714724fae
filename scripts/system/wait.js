const { setTimeout: sleep } = require('node:timers/promises');

/** Polls until `check` gives something truthy, and returns that. */
async function waitFor(what, check, { timeoutMs = 60_000, intervalMs = 50 } = {}) {
	const deadline = performance.now() + timeoutMs;
	for (;;) {
		const result = await check();
		if (result) return result;
		if (performance.now() > deadline) {
			throw new Error(`Gave up waiting for ${what} after ${timeoutMs / 1000} s.`);
		}
		await sleep(intervalMs);
	}
}

module.exports = { waitFor };
