const { ANSWER_FAULTS, answerFor, chunksOf } = require('./answers');
const { Rejection, isObject } = require('./checks');
const { anchorIn } = require('./goOn');
const { STREAM_FAULTS, playStream, playWhole } = require('./playback');
const { Playlist } = require('./playlist');
const { WIRE_FAULTS, delay, parseJson, send } = require('./wire');

/** Faults that take another form in a stream, and in a whole reply. */
const WHEN_STREAMED = { trickle: 'keep-alive' };
const WHEN_WHOLE = { 'stream-error': '529' };

/**
 * One practice provider. All that differs between vendors is in `vendor`:
 * - `authorize(headers, apiKey)` and `protocol.read(call, issued)` throw a `Rejection`;
 * - `read` returns `{ model, stream, json, schema, tools, toolChoice, toolResults }`;
 * - `protocol.write(answer, request, issued)` turns `{ text, toolCalls, finish, thinking }` into a body;
 * - `protocol.stream(body, answer, request)` turns that body into events;
 * - `rateLimitHeaders({ limit, remaining, resetMs })` names them as the vendor does.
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
		this.faults = [
			'ok',
			...Object.keys({ ...vendor.errors, ...WIRE_FAULTS, ...ANSWER_FAULTS }),
			...STREAM_FAULTS,
		];
		this.reset();
	}

	/**
	 * A step is a fault's name; `{ fault }`, `{ text }`, `{ toolCalls }` or `{ status, headers, body }`;
	 * or a function from the call to a step. No steps heals. An object may also have:
	 * - `delayMs`, `thinkingMs`, `writingMs`: the time before, and the time for, thoughts and text;
	 * - `silentThinking`: the thinking shows no text;
	 * - `chunks`: the exact pieces of the text, or how many;
	 * - `rest`, in place of `text`: what a model that is asked to go on writes after the anchor;
	 * - `afterChunks`: where a stream is broken off, by default halfway;
	 * - `keepAliveMs`: the reply opens at once, and sends keep-alives at this interval;
	 * - `countsTokens`: Anthropic counts the prompt and uses its prompt cache, and the call gets `usage`;
	 * - `neverThinks`: Anthropic calls a tool without a thinking block;
	 * - `headers`, and `rateLimit: { limit, remaining, resetMs }` for the vendor's own.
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

	async #generate(protocol, { path, query, headers, text }, response) {
		const call = {
			path,
			headers,
			body: parseJson(text),
			status: null,
			closed: false,
			chunksSent: 0,
		};
		this.calls.push(call);
		this.#traffic.watch(call, response);
		try {
			this.#authorize(headers);
			if (!isObject(call.body)) throw new Rejection(this.#vendor.notJson);
			const request = protocol.read({ ...call, query }, this.#issued);
			call.stream = request.stream;

			const step = this.#adapt(await this.#nextStep(call), request);
			if (call.closed) return;
			const fail = this.#failure(step, request);
			if (!fail) return await this.#answer(step, protocol, request, call, response);

			if (step.delayMs) await delay(response, step.delayMs);
			if (call.closed) return;
			fail(response, step.headers);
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

	/** The step as it applies to this vendor and this request. */
	#adapt(step, { stream }) {
		const rateLimitHeaders = step.rateLimit && this.#vendor.rateLimitHeaders(step.rateLimit);
		return {
			...step,
			fault: (stream ? WHEN_STREAMED : WHEN_WHOLE)[step.fault] ?? step.fault,
			headers: { ...rateLimitHeaders, ...step.headers },
		};
	}

	/** How the step fails before any answer begins, if it does. */
	#failure(step, { stream }) {
		if (Object.hasOwn(WIRE_FAULTS, step.fault)) return WIRE_FAULTS[step.fault];
		const refusal = stream && step.fault === 'no-stream' ? this.#vendor.noStream : undefined;
		const reply = step.status ? step : (refusal ?? this.#vendor.errors[step.fault]?.(step));
		if (!reply) return undefined;
		return (response, headers) =>
			send(response, { ...reply, headers: { ...reply.headers, ...headers } });
	}

	#answer(step, protocol, request, call, response) {
		const answer = answerFor(step, this.#name, { ...request, anchor: anchorIn(call.body) });
		const { countsTokens, neverThinks } = step;
		const body = protocol.write({ ...answer, countsTokens, neverThinks }, request, this.#issued);
		if (countsTokens) call.usage = body.usage;
		if (!request.stream || step.fault === 'ignores-stream')
			return playWhole(call, response, body, step);
		const chunks = chunksOf(answer.text, step);
		return playStream(call, response, protocol.stream(body, { ...answer, chunks }, request), step);
	}
}

module.exports = { PracticeProvider };
