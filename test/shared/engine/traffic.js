// The engine on a fake clock, with rows that stream as a function tells them to.

const { sleep } = require('../../../dist/nodes/shared/base/clock');
const { runChain } = require('../../../dist/nodes/shared/engine/chain');
const { textMessage } = require('../../../dist/nodes/shared/chat/conversation');
const { RowMemories } = require('../../../dist/nodes/shared/engine/rows/rowMemory');
const { SharedCalls } = require('../../../dist/nodes/shared/engine/cache/sharedCalls');
const { Group } = require('../../../dist/nodes/shared/options/field');
const { readSettings } = require('../../../dist/nodes/shared/settings/settings');
const { MemoryStore } = require('../../../dist/nodes/shared/stores/memory');
const { FakeClock } = require('../../support/fakeClock');
const { seeded } = require('./world');

const ANSWER = 'The quick brown fox jumps over the lazy dog.';
const FOREVER = 1e12;

/**
 * One call. After `firstMs` it thinks aloud for `thinkingMs`, and then writes `text` in two halves,
 * `pauseMs` apart, with `words` more between them, one every `wordMs`. `fails` ends it at its first
 * token, and `breaks` after its first half.
 */
async function play(plan, timing, onEvent) {
	const { firstMs = 500, thinkingMs, pauseMs = 200, writingMs = 0, text = ANSWER } = plan;
	const { fails, breaks, waitMs, rateLimits, tokens = { input: 1000, output: 1000 } } = plan;
	await sleep(firstMs, timing);
	onEvent({ type: 'response', status: fails ? 500 : 200, rateLimits });
	if (fails) return { type: 'error', failure: { reason: fails, message: fails, waitMs } };
	if (thinkingMs) {
		onEvent({ type: 'progress', isThinking: true });
		await sleep(thinkingMs, timing);
	}
	onEvent({ type: 'usage', tokens: { input: tokens.input, output: 0 } });
	const half = Math.ceil(text.length / 2);
	if (text) onEvent({ type: 'text-delta', text: text.slice(0, half) });
	for (let left = plan.words ?? 0; left > 0; left--) {
		await sleep(plan.wordMs, timing);
		onEvent({ type: 'text-delta', text: 'word ' });
	}
	await sleep(pauseMs, timing);
	if (breaks) return { type: 'error', failure: { reason: breaks, message: breaks } };
	for (let left = writingMs; left > 0; left -= 1000) {
		onEvent({ type: 'progress' });
		await sleep(Math.min(left, 1000), timing);
	}
	if (text) onEvent({ type: 'text-delta', text: text.slice(half) });
	return { type: 'finish', reply: { text, toolCalls: [] }, tokens };
}

class Traffic {
	clock = new FakeClock();
	/** How far the store's wall clock has been set from the true time. */
	clockErrorMs = 0;
	store = new MemoryStore(() => this.clock.time + this.clockErrorMs);
	memories = new RowMemories(this.clock);
	sharedCalls = new SharedCalls();
	requests = [];
	calls = [];

	/** `plans` has a function for each row, from a call to its plan. `rows` has their options. */
	constructor(plans, { seed = 1, rows = {}, options = {}, validation } = {}) {
		this.plans = plans;
		this.random = seeded(seed);
		this.settings = readSettings({
			surface: 'library',
			defaultChainName: 'chain',
			rows: Object.keys(plans).map((name) => ({
				provider: 'openai',
				model: 'm',
				name,
				...rows[name],
			})),
			options: new Group(options),
			validation,
		});
	}

	/** Starts a request, which its caller stops after `givesUpMs`. Its record gains the engine's response, and `tookMs`, when it ends. */
	ask({ question = `question ${this.requests.length}`, scope, signal, memories, ...more } = {}) {
		const { clock, store, random, sharedCalls, settings } = this;
		if (more.givesUpMs) signal = this.#abortedAfter(more.givesUpMs);
		const request = { question, at: clock.time, luck: random(), calls: [], ...more };
		this.requests.push(request);
		const resolved = {
			...more,
			rules: settings.rules,
			policy: { ...settings.policy, cacheScope: scope, chainName: more.chainName ?? 'chain' },
			prompt: { system: '', tools: [], messages: [textMessage('user', question)] },
			rows: settings.rows.map((row) => ({
				...row,
				tuning: more.tuning,
				load: async () => this.#model(row, request),
			})),
		};
		memories ??= this.memories;
		const onStopped = async (response) => (request.stopped = response);
		request.done = runChain(resolved, {
			clock,
			store,
			random,
			sharedCalls,
			signal,
			memories,
			onStopped,
		})
			.catch((error) => ({ error }))
			.then((ending) => Object.assign(request, ending, { tookMs: clock.time - request.at }));
		return request;
	}

	/** A new process on the same store. */
	restart() {
		this.memories = new RowMemories(this.clock);
	}

	/** One request, to its end. */
	async answer(request) {
		const asked = this.ask(request);
		await this.clock.runOut();
		return asked;
	}

	/** Steady traffic, to the end of its last request. */
	async send(count, everyMs, request) {
		const first = this.requests.length;
		const next = (left) => {
			this.ask(request);
			if (left > 1) this.clock.after(everyMs, () => next(left - 1));
		};
		next(count);
		await this.clock.runOut();
		return this.requests.slice(first);
	}

	async circuit(name) {
		return (await this.store.read('chain')).cells.get(`circuit ${name}`)?.circuit;
	}

	#abortedAfter(ms) {
		const stopper = new AbortController();
		this.clock.after(ms, () => stopper.abort('stopped'));
		return stopper.signal;
	}

	#model({ name }, request) {
		const { clock, plans, random, calls } = this;
		async function ask(prompt, { signal, onEvent }) {
			const call = { row: name, request, prompt, at: clock.time, to: Infinity, luck: random() };
			calls.push(call);
			request.calls.push(call);
			const end = () => (call.to = Math.min(call.to, clock.time));
			signal.addEventListener('abort', end);
			const final = await play(plans[name](call) || {}, { clock, signal }, onEvent);
			end();
			return final;
		}
		return { circuitKey: name, server: name, call: ask };
	}
}

/** The share of requests that a row answered. */
const shareOf = (requests, row) =>
	requests.filter(({ result }) => result?.final_provider === row).length / requests.length;

const mean = (values) => values.reduce((sum, value) => sum + value, 0) / values.length;

module.exports = { ANSWER, FOREVER, Traffic, mean, play, shareOf };
