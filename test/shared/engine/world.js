// A seeded world for the engine: made-up rows, a store that answers late, and a fake clock.

const { runChain } = require('../../../dist/nodes/shared/engine/chain');
const { textMessage } = require('../../../dist/nodes/shared/chat/conversation');
const { RowMemories } = require('../../../dist/nodes/shared/engine/rows/rowMemory');
const { Group } = require('../../../dist/nodes/shared/options/field');
const { readSettings } = require('../../../dist/nodes/shared/settings/settings');
const { circuitsIn } = require('../../../dist/nodes/shared/engine/breaker/circuitCell');
const { MemoryStore } = require('../../../dist/nodes/shared/stores/memory');
const { FakeClock } = require('../../support/fakeClock');

const FAULTS =
	`server_error server_error network_error bad_response rate_limited auth_failed billing refusal
	truncated context_too_long bad_request resend invalid hang throw`.split(/\s+/);

const METHODS = ['read', 'update', 'append'];

/** Park and Miller's generator. */
function seeded(seed) {
	let state = (seed * 2_654_435_761) % 2_147_483_647 || 1;
	return () => (state = (state * 48_271) % 2_147_483_647) / 2_147_483_647;
}

class World {
	clock = new FakeClock();
	memory = new MemoryStore(this.clock.now);
	memories = new RowMemories(this.clock);
	requests = [];
	calls = [];
	healed = false;

	constructor(seed) {
		this.random = seeded(seed);
		const names = ['a', 'b', 'c', 'd'].slice(0, this.pick(1, 2, 3, 4));
		this.faultRates = new Map(names.map((name) => [name, this.pick(0.1, 0.5, 0.9, 1)]));
		this.storeDelayMs = this.pick(0, 0, 0, 40);
		this.settings = readSettings({
			surface: 'library',
			defaultChainName: 'chain',
			rows: names.map((name) => ({
				provider: 'openai',
				model: 'm',
				name,
				timeoutSeconds: this.pick(1, 8),
				...this.#pacing(),
			})),
			validation: { requiredKeywords: 'good' },
			options: new Group({
				totalTimeoutSeconds: this.pick(2, 10, 60),
				retryBackoffMs: this.pick('', '500', '100, 3000'),
				repairAttempts: this.pick(0, 1),
				onRefusal: this.pick('next', 'stop'),
				failureThreshold: this.pick(1, 2, 3),
				cooldownSeconds: this.pick(0.5, 4, 30),
				cacheWindowHours: this.pick(0, 0.002, 1),
				freshCacheSeconds: this.pick(0, 0, 2),
			}),
		});
	}

	#pacing() {
		return this.pick({}, {}, { weight: 1 }, { requestsPerMinute: 3 }, { maxWaitSeconds: 2 });
	}

	pick(...choices) {
		return choices[Math.floor(this.random() * choices.length)];
	}

	/** Starts a request, and keeps what becomes of it. */
	ask({ cancelAfterMs } = {}) {
		const { clock, settings } = this;
		const [scope, question] = [this.pick('x', 'y'), this.pick('p', 'q')];
		const request = { scope, question, startedAt: clock.time, storeMs: 0, logged: [], endings: [] };
		request.leased = new Set();
		this.requests.push(request);

		const stopper = new AbortController();
		if (cancelAfterMs !== undefined) {
			clock.after(cancelAfterMs, () => {
				request.stoppedAt = clock.time;
				stopper.abort('stopped');
			});
		}
		const job = {
			rules: settings.rules,
			policy: { ...settings.policy, cacheScope: scope },
			prompt: { system: '', tools: [], messages: [textMessage('user', question)] },
			rows: settings.rows.map((row) => this.#rowFor(request, row)),
		};
		const end = (ending) => request.endings.push({ ...ending, at: clock.time });
		runChain(job, {
			clock,
			memories: this.memories,
			random: this.random,
			store: this.#storeFor(request),
			signal: stopper.signal,
		}).then(
			({ result }) => end({ result }),
			(error) => end({ error }),
		);
		return request;
	}

	/** Notes what the store said, so that a call can be judged by what its request could know. */
	#storeFor(request) {
		const late =
			(method) =>
			async (...args) => {
				const value = await this.memory[method](...args);
				if (method === 'append') request.logged.push(args[0]);
				if (method === 'read' && (!args[1]?.answer || args[1].answer.exact)) {
					request.seen = new Map(circuitsIn(value.cells).map((stored) => [stored.key, stored]));
				}
				if (method === 'update' && value.after?.circuit) this.#noteCircuit(request, value);
				const delayMs = this.random() * this.storeDelayMs;
				request.storeMs += delayMs;
				if (delayMs > 0) await this.clock.sleep(delayMs);
				return value;
			};
		return Object.fromEntries(METHODS.map((method) => [method, late(method)]));
	}

	#noteCircuit({ seen, leased }, { before, after }) {
		const { key, circuit } = after;
		seen.set(key, after);
		if (!circuit.lease) leased.delete(key);
		else if (circuit.lease.holder !== before?.circuit.lease?.holder) leased.add(key);
	}

	#rowFor(request, row) {
		const { name } = row;
		const call = (_prompt, { signal }) => {
			const { state } = request.seen.get(name)?.circuit ?? {};
			// A row that is only flaky may also be called as a last resort, which is no probe.
			const isProbe = state === 'open' && request.leased.has(name);
			const record = { request, row: name, isProbe, from: this.clock.time, to: Infinity };
			this.calls.push(record);
			const isFaulty = !this.healed && this.random() < this.faultRates.get(name);
			const fault = isFaulty ? this.pick(...FAULTS) : undefined;

			return new Promise((resolve, reject) => {
				const end = () => (record.to = Math.min(record.to, this.clock.time));
				signal.addEventListener('abort', end);
				if (fault === 'hang') return;
				this.clock.after(this.healed ? 1 : this.pick(5, 200, 1500), () => {
					end();
					if (fault === 'throw') reject(new Error('A bug'));
					else resolve(this.#outcome(fault, request));
				});
			});
		};
		return { ...row, load: async () => ({ circuitKey: name, call }) };
	}

	#outcome(fault, { scope, question }) {
		const says = (text) => ({ type: 'finish', reply: { text, toolCalls: [] } });
		if (!fault) return says(`good ${scope} ${question} ${this.clock.time}`);
		if (fault === 'invalid') return says('bad');
		if (fault === 'resend')
			return { type: 'error', failure: { reason: 'bad_request', unsupported: { param: 'f' } } };
		const waitMs = this.pick(1000, 20_000, undefined);
		return {
			type: 'error',
			failure: { reason: fault, ...(fault === 'rate_limited' && { waitMs }) },
		};
	}
}

module.exports = { World, seeded };
