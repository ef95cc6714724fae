const { ANSWER_FAULTS, healthyAnswer } = require('./answers');
const { Rejection, isObject } = require('./checks');
const { Playlist } = require('./playlist');
const { WIRE_FAULTS, delay, parseJson, send } = require('./wire');

/**
 * One practice provider. All that differs between vendors is in `vendor`:
 * - `authorize(headers, apiKey)` and `protocol.read(call, issued)` throw a `Rejection`;
 * - `read` returns `{ model, json, schema, tools, toolResults }`;
 * - `protocol.write(answer, request, issued)` turns `{ text, toolCalls, finish }` into a body.
 */
class PracticeProvider {
	#name;
	#vendor;
	#traffic;
	#playlist;
	/** The signed turns that this provider gave out, to know them when they come back. */
	#issued = new Map();
	calls = [];

	constructor({ name, vendor, url, traffic }) {
		this.#name = name;
		this.#vendor = vendor;
		this.#traffic = traffic;
		this.baseUrl = `${url}/${name}${vendor.basePath}`;
		this.faults = ['ok', ...Object.keys({ ...vendor.errors, ...WIRE_FAULTS, ...ANSWER_FAULTS })];
		this.reset();
	}

	/**
	 * A step is a fault's name; `{ fault }`, `{ text }`, `{ toolCalls }` or `{ status, headers, body }`,
	 * each with an optional `delayMs`; or a function from the call to a step. No steps heals.
	 */
	play(...steps) {
		this.#playlist = new Playlist(steps);
	}

	reset() {
		// Set it to '' to play a local server that takes any key.
		this.apiKey = `practice-${this.#name}-key-0000`;
		this.calls.length = 0;
		this.#issued.clear();
		this.play();
	}

	async handle(request, response) {
		const route = `${request.method} ${request.path.slice(this.#name.length + 1)}`;
		const protocol = this.#vendor.protocols.find((candidate) => candidate.route.test(route));
		try {
			if (protocol) return await this.#generate(protocol, request, response);
			if (!this.#vendor.modelsRoute.test(route)) return send(response, this.#vendor.notFound);
			this.#authorize(request.headers);
			return send(response, { status: 200, body: this.#vendor.listModels(request.query) });
		} catch (error) {
			if (!(error instanceof Rejection)) throw error;
			return send(response, error.reply);
		}
	}

	#authorize(headers) {
		if (this.apiKey) this.#vendor.authorize(headers, this.apiKey);
	}

	async #generate(protocol, { path, headers, text }, response) {
		const call = { path, headers, body: parseJson(text), status: null, closed: false };
		this.calls.push(call);
		this.#traffic.watch(call, response);
		try {
			this.#authorize(headers);
			if (!isObject(call.body)) throw new Rejection(this.#vendor.notJson);
			const request = protocol.read(call, this.#issued);

			const step = await this.#nextStep(call);
			if (step.delayMs && !call.closed) await delay(response, step.delayMs);
			if (call.closed) return;
			if (Object.hasOwn(WIRE_FAULTS, step.fault)) WIRE_FAULTS[step.fault](response);
			else send(response, this.#reply(step, protocol, request));
			if (response.headersSent) call.status = response.statusCode;
		} catch (error) {
			call.status = error.reply?.status ?? 500;
			throw error;
		}
	}

	async #nextStep(call) {
		let step = this.#playlist.next();
		if (typeof step === 'function') step = await step(call);
		if (!isObject(step)) step = { fault: String(step ?? 'ok') };
		if (step.fault && !this.faults.includes(step.fault)) {
			throw new Error(`"${step.fault}" is not one of ${this.faults.join(', ')}`);
		}
		return step;
	}

	#reply(step, protocol, request) {
		if (step.status) return step;
		const error = this.#vendor.errors[step.fault];
		if (error) return error(step);

		const isScripted = step.text !== undefined || step.toolCalls;
		const answer =
			ANSWER_FAULTS[step.fault] ?? (isScripted ? step : healthyAnswer(this.#name, request));
		const { text = '', toolCalls = [], finish = 'stop' } = answer;
		return {
			status: 200,
			body: protocol.write({ text, toolCalls, finish }, request, this.#issued),
		};
	}
}

module.exports = { PracticeProvider };
