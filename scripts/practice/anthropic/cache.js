// @ts-check
// Anthropic's prompt cache, and what a call is billed for.

const { createHash } = require('node:crypto');
const { demand } = require('./errors');

const MOST_MARKS = 4;
const FEWEST_CACHED_TOKENS = 1024;
/** How many places a mark looks at for an earlier entry, its own included. */
const LOOKBACK = 20;
const LIFE_MS = { '5m': 5 * 60_000, '1h': 60 * 60_000 };
/** USD per million tokens. */
const PRICES = { input: 3, output: 15, read: 0.3, '5m': 3.75, '1h': 6 };

/**
 * @typedef {Record<string, any>} Json
 * @typedef {{ key: string, tokens: number, ttl?: '5m' | '1h' }} Prefix The prompt up to the end of one block.
 */

/** @type {(content: unknown) => Json[]} */
const blocksOf = (content) =>
	typeof content === 'string' ? [{ type: 'text', text: content }] : /** @type {Json[]} */ (content);

/**
 * @param {Json | undefined} mark
 * @returns {Prefix['ttl']}
 */
function ttlOf(mark) {
	if (!mark) return undefined;
	const { type, ttl = '5m' } = mark;
	demand(type === 'ephemeral' && ttl in LIFE_MS, "cache_control: Input should be 'ephemeral'");
	return ttl;
}

/**
 * In the order in which the model reads: tools, system text, messages. A change of the tool choice
 * or of thinking starts the messages anew.
 * @param {Json} body
 * @returns {Prefix[]}
 */
function prefixesOf(body) {
	const { model, tools = [], system = [], messages, tool_choice, thinking, output_config } = body;
	const settings = [tool_choice, thinking, output_config?.effort];
	const blocks = [
		...[...tools, ...blocksOf(system)].map((block) => ({ block, context: [] })),
		...messages.flatMap((/** @type {Json} */ { role, content }) =>
			blocksOf(content).map((block) => ({ block, context: [role, settings] })),
		),
	];

	const hash = createHash('sha256').update(model);
	let tokens = 0;
	return blocks.map(({ block: { cache_control: mark, ...block }, context }, at) => {
		demand(!mark || block.type !== 'thinking', 'cache_control cannot be set for thinking blocks');
		const text = JSON.stringify(block);
		tokens += Math.ceil(text.length / 4);
		const key = hash
			.update(JSON.stringify(context) + text)
			.copy()
			.digest('hex');
		const isLast = at === blocks.length - 1;
		return { key, tokens, ttl: ttlOf(mark ?? (isLast ? body.cache_control : undefined)) };
	});
}

/**
 * The request's prefixes, if its marks keep the rules.
 * @param {Json} body
 */
function readPrefixes(body) {
	const prefixes = prefixesOf(body);
	const lives = prefixes.flatMap(({ ttl }) => ttl ?? []);
	demand(
		lives.length <= MOST_MARKS,
		`A maximum of ${MOST_MARKS} blocks with cache_control may be provided. Found ${lives.length}.`,
	);
	demand(
		!/5m.*1h/.test(lives.join()),
		"a ttl='1h' cache_control block must not come after a ttl='5m' cache_control block.",
	);
	return prefixes;
}

/**
 * Reads the longest prefix that a mark can find, and writes the marked ones after it.
 * @param {Prefix[]} prefixes
 * @param {Map<string, any>} entries What the provider has cached.
 * @returns {Json} The input's part of `usage`.
 */
function useCache(prefixes, entries, now = Date.now()) {
	const inReach = prefixes.filter((_prefix, at) =>
		prefixes.slice(at, at + LOOKBACK).some(({ ttl }) => ttl),
	);
	const hit = inReach.findLast(({ key }) => entries.get(key)?.until > now);
	/** @type {(key: string, ttl: '5m' | '1h') => void} */
	const keep = (key, ttl) => void entries.set(key, { ttl, until: now + LIFE_MS[ttl] });
	if (hit) keep(hit.key, entries.get(hit.key).ttl);

	const read = hit?.tokens ?? 0;
	const written = { '5m': 0, '1h': 0 };
	let cached = read;
	for (const { key, tokens, ttl } of prefixes) {
		if (!ttl || tokens < FEWEST_CACHED_TOKENS) continue;
		keep(key, ttl);
		written[ttl] += Math.max(0, tokens - cached);
		cached = Math.max(cached, tokens);
	}
	return {
		input_tokens: (prefixes.at(-1)?.tokens ?? 0) - cached,
		cache_read_input_tokens: read,
		cache_creation_input_tokens: cached - read,
		cache_creation: {
			ephemeral_5m_input_tokens: written['5m'],
			ephemeral_1h_input_tokens: written['1h'],
		},
	};
}

/**
 * What these calls cost, in USD. They must have been played with `countsTokens`.
 * @param {Json[]} calls
 */
function billOf(calls) {
	const amounts = calls.flatMap(({ usage }) =>
		usage
			? [
					usage.input_tokens * PRICES.input,
					usage.output_tokens * PRICES.output,
					usage.cache_read_input_tokens * PRICES.read,
					usage.cache_creation.ephemeral_5m_input_tokens * PRICES['5m'],
					usage.cache_creation.ephemeral_1h_input_tokens * PRICES['1h'],
				]
			: [],
	);
	return amounts.reduce((sum, amount) => sum + amount, 0) / 1e6;
}

module.exports = { PRICES, billOf, readPrefixes, useCache };
