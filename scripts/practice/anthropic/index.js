const { USAGE } = require('../answers');
const { Rejection } = require('../checks');
const { randomId } = require('../ids');
const { modelIds } = require('../models');
const { useCache } = require('./cache');
const { demand, errors, noStream, notFound, notJson } = require('./errors');
const { read } = require('./request');
const { stream } = require('./stream');

const VERSIONS = ['2023-06-01', '2026-10-21'];
const MODELS = modelIds('claude', ['claude-haiku-5-5', 'claude-sonnet-5-6', 'claude-opus-5-6']);
const STOP_REASONS = {
	stop: 'end_turn',
	length: 'max_tokens',
	refusal: 'refusal',
	pause: 'pause_turn',
};

function authorize(headers, apiKey) {
	const hasKey = headers['x-api-key'] === apiKey || headers.authorization === `Bearer ${apiKey}`;
	if (!hasKey) throw new Rejection(errors[401]());
	demand(VERSIONS.includes(headers['anthropic-version']), 'anthropic-version: header is required');
}

function write(answer, { model, prefix, cachePrefixes }, issued) {
	const { text, toolCalls, finish, thinking, countsTokens, neverThinks } = answer;
	const input = countsTokens
		? useCache(cachePrefixes, issued)
		: { input_tokens: USAGE.inputTokens };
	const uses = toolCalls.map(({ name, input = {} }) => ({
		type: 'tool_use',
		id: `toolu_${randomId(24)}`,
		name,
		input,
	}));
	const content = [...(text ? [{ type: 'text', text }] : []), ...uses];
	if (!neverThinks && (uses.length > 0 || thinking !== undefined)) {
		const signature = randomId(48);
		content.unshift({ type: 'thinking', thinking: thinking ?? 'A tool can help.', signature });
		for (const key of [signature, ...uses.map(({ id }) => id)]) issued.set(key, content);
		issued.set(`before ${signature}`, prefix);
	}
	if (finish === 'pause') {
		const id = `srvtoolu_${randomId(24)}`;
		content.push({ type: 'server_tool_use', id, name: 'web_search', input: { query: 'practice' } });
	}
	return {
		id: `msg_${randomId(24)}`,
		type: 'message',
		role: 'assistant',
		model,
		content,
		stop_reason: toolCalls.length > 0 ? 'tool_use' : STOP_REASONS[finish],
		stop_sequence: null,
		usage: { ...input, output_tokens: USAGE.outputTokens },
	};
}

function listModels(query) {
	const limit = Number(query.get('limit') ?? 20);
	demand(limit >= 1 && limit <= 1000, 'limit: Input should be between 1 and 1000');
	const start = MODELS.indexOf(query.get('after_id')) + 1;
	const page = MODELS.slice(start, start + limit);
	return {
		data: page.map((id) => ({ type: 'model', id, display_name: id })),
		has_more: start + limit < MODELS.length,
		first_id: page[0] ?? null,
		last_id: page.at(-1) ?? null,
	};
}

const rateLimitHeaders = ({ limit, remaining, resetMs }) => ({
	'anthropic-ratelimit-requests-limit': limit,
	'anthropic-ratelimit-requests-remaining': remaining,
	'anthropic-ratelimit-requests-reset': new Date(Date.now() + resetMs).toISOString(),
});

const anthropic = {
	basePath: '',
	protocols: [{ route: /^POST \/v1\/messages$/, read, write, stream }],
	modelsRoute: /^GET \/v1\/models$/,
	authorize,
	listModels,
	rateLimitHeaders,
	errors,
	noStream,
	notFound,
	notJson,
};

module.exports = { anthropic };
