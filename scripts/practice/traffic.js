/** Counts the generation calls that are in flight at once, across all providers. */
class Traffic {
	#inFlight = new Set();
	maxInFlight = 0;

	watch(call, response) {
		this.#inFlight.add(call);
		this.maxInFlight = Math.max(this.maxInFlight, this.#inFlight.size);

		const { socket } = response;
		const end = () => {
			call.closed = true;
			this.#inFlight.delete(call);
			socket.off('end', end);
		};
		response.once('finish', end).once('close', end);
		// "close" trails a caller's hang-up by long enough for its next call to arrive first.
		socket.once('end', end);
	}

	reset() {
		this.#inFlight.clear();
		this.maxInFlight = 0;
	}
}

module.exports = { Traffic };
