/** What a service does next: each call takes one step, and the last step repeats. */
class Playlist {
	#steps;

	constructor(steps = []) {
		this.#steps = steps.length > 0 ? [...steps] : ['ok'];
	}

	next() {
		return this.#steps.length > 1 ? this.#steps.shift() : this.#steps[0];
	}
}

module.exports = { Playlist };
