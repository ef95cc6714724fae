// One seeded day of a chain with caps, against providers that keep their own bill.

const { sleep } = require('../../../dist/nodes/shared/base/clock');
const { textMessage } = require('../../../dist/nodes/shared/chat/conversation');
const { runChain } = require('../../../dist/nodes/shared/engine/chain');
const { RowMemories } = require('../../../dist/nodes/shared/engine/rows/rowMemory');
const { Group } = require('../../../dist/nodes/shared/options/field');
const { readSettings } = require('../../../dist/nodes/shared/settings/settings');
const { MemoryStore } = require('../../../dist/nodes/shared/stores/memory');
const { FakeClock } = require('../../support/fakeClock');
const { seeded } = require('./world');

const CAPS = { chain: 5, row: 3, caller: 2 };
const PRICES = { inputPrice: 10, outputPrice: 50 };
const costOf = (input, output) => (input * PRICES.inputPrice + output * PRICES.outputPrice) / 1e6;

/** The providers' tokenizer is not the one that estimates assume. */
const tokensIn = (text) => Math.ceil(text.length / 3.7);
const WORDS = { least: 300, most: 600 };
const PROMPT_CHARS = { least: 4000, most: 30_000 };
const wordsFrom = (first, count) =>
	Array.from({ length: count }, (_, index) => `w${1000 + first + index} `).join('');

class BillingDay {
	clock = new FakeClock();
	store = new MemoryStore(this.clock.now);
	workers = Array.from({ length: 3 }, () => new RowMemories(this.clock));
	calls = [];
	records = [];
	requestCount = 0;
	/** How much the dearest call can cost beyond the cheapest with an equal estimate of its prompt. */
	spreadUsd = costOf(
		tokensIn('x'.repeat(PROMPT_CHARS.most)) - PROMPT_CHARS.most / 4,
		tokensIn(wordsFrom(0, WORDS.most - WORDS.least)),
	);

	constructor(seed) {
		this.random = seeded(seed);
		this.settings = readSettings({
			surface: 'library',
			defaultChainName: 'chain',
			rows: [
				{ provider: 'openai', model: 'm', name: 'a', dailyBudgetUsd: CAPS.row, ...PRICES },
				{ provider: 'openai', model: 'm', name: 'b', ...PRICES },
			],
			options: new Group({
				monthlyBudgetUsd: CAPS.chain,
				scopeDailyBudgetUsd: CAPS.caller,
				timeoutSeconds: 5,
				cacheWindowHours: 0,
			}),
		});
	}

	async play() {
		for (let burst = 0; burst < 4; burst++) {
			const size = this.#between({ least: 20, most: 60 });
			for (let n = 0; n < size; n++) {
				this.clock.after(burst * 40_000 + this.random() * 300, () => this.#ask());
			}
		}
		await this.clock.runOut();
		return this;
	}

	#between({ least, most }) {
		return least + Math.floor(this.random() * (most - least));
	}

	#pick(choices) {
		return choices[Math.floor(this.random() * choices.length)];
	}

	#ask() {
		const { clock, random, settings } = this;
		this.requestCount += 1;
		const scope = this.#pick(['ann', 'ann', 'bob', 'cy', 'di']);
		const question = 'x'.repeat(this.#between(PROMPT_CHARS));
		const stopper = new AbortController();
		if (random() < 0.2) clock.after(random() * 3000, () => stopper.abort('stopped'));

		const calls = [];
		const modelOf = ({ name }) => ({
			circuitKey: name,
			call: (_prompt, { signal, onEvent }) => {
				const call = { row: name, scope, billUsd: 0 };
				calls.push(call);
				this.calls.push(call);
				return this.#answer(call, tokensIn(question), { clock, signal }, onEvent);
			},
		});
		const request = {
			rules: settings.rules,
			policy: { ...settings.policy, cacheScope: scope },
			prompt: { system: '', tools: [], messages: [textMessage('user', question)] },
			rows: settings.rows.map((row) => ({ ...row, load: async () => modelOf(row) })),
		};
		const deps = { clock, random, store: this.#lateStore(calls), signal: stopper.signal };
		runChain(request, { ...deps, memories: this.#pick(this.workers) }).catch((error) => {
			if (error !== 'stopped') throw error;
		});
	}

	/** Time passes on the way to the store and back, so that workers race. */
	#lateStore(calls) {
		const late =
			(method) =>
			async (...args) => {
				await this.clock.sleep(this.random() * 20);
				const value = await this.store[method](...args);
				if (method === 'append') this.#noteRecord(args[0], calls);
				await this.clock.sleep(this.random() * 20);
				return value;
			};
		return { read: late('read'), update: late('update'), append: late('append') };
	}

	#noteRecord(record, calls) {
		this.records.push(record);
		record.attempts.forEach(({ usage }, index) =>
			Object.assign(calls[index], { loggedUsd: usage.cost_usd, isEstimated: usage.estimated }),
		);
	}

	/** Row a reports its input at once, as Anthropic does. Row b reports only at the end, as OpenAI does. */
	async #answer(call, input, timing, onEvent) {
		const fault = this.#pick(['limit', 'cut', 'stall', ...Array(9)]);
		if (fault === 'limit') {
			onEvent({ type: 'response', status: 429 });
			return { type: 'error', failure: { reason: 'rate_limited', waitMs: 2000 } };
		}
		call.billUsd = costOf(input, 0);
		await sleep(200, timing);
		onEvent({ type: 'response', status: 200 });
		if (call.row === 'a') onEvent({ type: 'usage', tokens: { input, output: 0 } });

		const wordsPerChunk = Math.floor(this.#between(WORDS) / 4);
		let text = '';
		for (let chunk = 0; chunk < 4; chunk++) {
			await sleep(chunk === 2 && fault === 'stall' ? 1e9 : 400, timing);
			if (chunk === 2 && fault === 'cut') {
				return { type: 'error', failure: { reason: 'network_error' } };
			}
			const piece = wordsFrom(chunk * wordsPerChunk, wordsPerChunk);
			text += piece;
			call.billUsd = costOf(input, tokensIn(text));
			onEvent({ type: 'text-delta', text: piece });
		}
		const tokens = { input, output: tokensIn(text) };
		return { type: 'finish', reply: { text, toolCalls: [] }, tokens };
	}
}

module.exports = { BillingDay, CAPS };
