// Writes a 200 reply over time, streamed or whole, and breaks it off where a step says so.

const { once } = require('node:events');
const { setTimeout: sleep } = require('node:timers/promises');
const { chunk, splitInto } = require('./events');

const DEFAULT_KEEP_ALIVE_MS = 50;
/** A client discards what it has not yet read when its socket breaks. */
const READ_BEFORE_DROP_MS = 25;

/** What takes the place of the rest of a reply. */
const MID_REPLY_FAULTS = {
	stall: () => {},
	cut: (playback) => playback.end(),
	drop: (playback) => playback.drop(),
	'stream-error': (playback, { overloaded }) => playback.end(overloaded),
};

/** One response. Every wait rejects with an `AbortError` once the caller has left. */
class Playback {
	#call;
	#response;
	#headers;
	#left = new AbortController();

	constructor(call, response, headers) {
		this.#call = call;
		this.#response = response;
		this.#headers = headers;
		response.once('close', () => this.#left.abort());
	}

	/** Sends the headers, unless they have gone already. */
	open(opening) {
		if (this.#response.headersSent) return;
		this.#call.status = 200;
		this.#response.writeHead(200, this.#headers).flushHeaders();
		this.#response.write(opening);
	}

	keepAlive(data, intervalMs) {
		const response = this.#response;
		const timer = setInterval(() => {
			if (!response.writableEnded && !response.writableNeedDrain) response.write(data);
		}, intervalMs);
		response.once('close', () => clearInterval(timer));
	}

	async wait(ms) {
		if (ms > 0) await sleep(ms, undefined, { signal: this.#left.signal });
	}

	async write({ type, data }) {
		if (type === 'chunk') this.#call.chunksSent += 1;
		if (this.#response.write(data)) return;
		await once(this.#response, 'drain', { signal: this.#left.signal });
	}

	end(data) {
		this.#response.end(data);
	}

	async drop() {
		await this.wait(READ_BEFORE_DROP_MS);
		this.#response.socket.destroySoon();
	}
}

const countOf = (frames, type) => frames.filter((frame) => frame.type === type).length;

/** The frames that precede a fault: up to the last chunk wanted, or all that precede the first. */
function framesBefore(frames, afterChunks) {
	const places = frames.flatMap(({ type }, index) => (type === 'chunk' ? [index] : []));
	const count = Math.min(afterChunks ?? Math.ceil(places.length / 2), places.length);
	return frames.slice(0, count > 0 ? places[count - 1] + 1 : (places[0] ?? 0));
}

async function perform(playback, script, step) {
	const { fault, delayMs, thinkingMs = 0, writingMs = 0, afterChunks } = step;
	const { opening, frames, keepAlive } = script;

	if (step.keepAliveMs || fault === 'keep-alive') {
		playback.open(opening);
		playback.keepAlive(keepAlive, step.keepAliveMs ?? DEFAULT_KEEP_ALIVE_MS);
		if (fault === 'keep-alive') return;
	}
	await playback.wait(delayMs);
	playback.open(opening);
	// An empty answer has no chunks to spread the writing time over.
	if (countOf(frames, 'chunk') === 0) await playback.wait(writingMs);

	const pauseMs = {
		plain: 0,
		thought: thinkingMs / countOf(frames, 'thought'),
		chunk: writingMs / countOf(frames, 'chunk'),
	};
	const breakOff = MID_REPLY_FAULTS[fault];
	// Pauses count from the start, so that many late timers do not add up.
	let dueAt = performance.now();
	for (const frame of breakOff ? framesBefore(frames, afterChunks) : frames) {
		await playback.write(frame);
		dueAt += pauseMs[frame.type];
		await playback.wait(dueAt - performance.now());
	}
	if (breakOff) return breakOff(playback, script);
	playback.end();
}

async function play(call, response, script, step) {
	const headers = { 'content-type': script.contentType, ...step.headers };
	try {
		await perform(new Playback(call, response, headers), script, step);
	} catch (error) {
		if (error.name !== 'AbortError') throw error;
	}
}

/** `stream` is `{ opening, frames, keepAlive, overloaded }`, as a protocol's `stream` gives it. */
function playStream(call, response, stream, step) {
	return play(call, response, { contentType: 'text/event-stream', ...stream }, step);
}

/** All the waiting comes first. A fault strikes halfway through the JSON. */
function playWhole(call, response, body, step) {
	const { fault, headers, keepAliveMs, delayMs = 0, thinkingMs = 0, writingMs = 0 } = step;
	const json = JSON.stringify(body);
	const frames = (MID_REPLY_FAULTS[fault] ? splitInto(json, 2) : [json]).map(chunk);
	return play(
		call,
		response,
		{ contentType: 'application/json', opening: '', frames, keepAlive: '\n' },
		{ fault, headers, keepAliveMs, delayMs: delayMs + thinkingMs + writingMs },
	);
}

const STREAM_FAULTS = [
	...Object.keys(MID_REPLY_FAULTS),
	'keep-alive',
	'no-stream',
	'ignores-stream',
];

module.exports = { STREAM_FAULTS, playStream, playWhole };
