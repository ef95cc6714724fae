const { setImmediate: settle } = require('node:timers/promises');

/** Time that moves only from one timer to the next. */
class FakeClock {
	time = 0;
	#timers = new Set();

	now = () => this.time;

	after(ms, ring) {
		const timer = { at: this.time + ms, ring };
		this.#timers.add(timer);
		return () => this.#timers.delete(timer);
	}

	sleep(ms) {
		return new Promise((resolve) => this.after(ms, resolve));
	}

	/** Until no timer is left. Whatever is still unsettled then is stuck. */
	async runOut() {
		for (await settle(); this.#timers.size > 0; await settle()) {
			const next = [...this.#timers].reduce((a, b) => (b.at < a.at ? b : a));
			this.#timers.delete(next);
			this.time = Math.max(this.time, next.at);
			next.ring();
		}
	}
}

module.exports = { FakeClock };
