const { setImmediate: settle } = require('node:timers/promises');

/** Time that moves only from one timer to the next. */
class FakeClock {
	time = 0;
	/** The next to ring is last. */
	#timers = [];

	now = () => this.time;

	after(ms, ring) {
		const timer = { at: this.time + ms, ring };
		this.#timers.splice(this.#timers.findLastIndex(({ at }) => at > timer.at) + 1, 0, timer);
		return () => (timer.ring = undefined);
	}

	sleep(ms) {
		return new Promise((resolve) => this.after(ms, resolve));
	}

	/** Until no timer is left. Whatever is still unsettled then is stuck. */
	async runOut() {
		await settle();
		while (this.#timers.length > 0) {
			const { at, ring } = this.#timers.pop();
			if (!ring) continue;
			this.time = Math.max(this.time, at);
			ring();
			await settle();
		}
	}
}

module.exports = { FakeClock };
