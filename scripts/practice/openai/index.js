// Bearer providers: OpenAI itself, and compatible servers with Mistral's stricter habits.

const { Rejection, checksFor } = require('../checks');
const { randomId } = require('../ids');
const { modelIds } = require('../models');
const { chatProtocol } = require('./chat');
const { errors, invalid, noStream, notFound, notJson, ...unknownFields } = require('./errors');
const { responsesProtocol } = require('./responses');

const MODELS = modelIds('gpt', ['gpt-6-luna', 'gpt-6-sol', 'gpt-6.2-sol']);
const MODELS_A_PAGE = 100;

const LONG_CALL_IDS = {
	create: () => `call_${randomId(24)}`,
	pattern: /^.{1,40}$/,
	rule: 'a string with maximum length 40',
};
const SHORT_CALL_IDS = {
	create: () => randomId(9),
	pattern: /^[a-zA-Z0-9]{9}$/,
	rule: 'a-z, A-Z, 0-9, with a length of 9',
};

/** As Go prints a duration: `250ms`, `1.5s`, `6m0s`. */
function duration(ms) {
	if (ms < 1000) return `${ms}ms`;
	const minutes = Math.floor(ms / 60_000);
	return `${minutes > 0 ? `${minutes}m` : ''}${(ms % 60_000) / 1000}s`;
}

const openAiRateLimitHeaders = ({ limit, remaining, resetMs }) => ({
	'x-ratelimit-limit-requests': limit,
	'x-ratelimit-remaining-requests': remaining,
	'x-ratelimit-reset-requests': duration(resetMs),
});

const mistralRateLimitHeaders = ({ limit, remaining }) => ({
	'x-ratelimit-limit-req-minute': limit,
	'x-ratelimit-remaining-req-minute': remaining,
});

function listModels(query) {
	const start = MODELS.indexOf(query.get('after')) + 1;
	const page = MODELS.slice(start, start + MODELS_A_PAGE);
	return {
		object: 'list',
		data: page.map((id) => ({ id, object: 'model', created: 0, owned_by: 'practice' })),
		has_more: start + MODELS_A_PAGE < MODELS.length,
		last_id: page.at(-1) ?? null,
	};
}

function bearerVendor({ unknownField, rateLimitHeaders, ...habits }) {
	const dialect = { ...habits, ...checksFor({ invalid, unknownField }) };
	return {
		basePath: '/v1',
		protocols: [chatProtocol(dialect), responsesProtocol(dialect)],
		modelsRoute: /^GET \/v1\/models$/,
		authorize(headers, apiKey) {
			if (headers.authorization !== `Bearer ${apiKey}`) throw new Rejection(errors[401]());
		},
		listModels,
		rateLimitHeaders,
		errors,
		noStream,
		notFound,
		notJson,
	};
}

const OPENAI = {
	limitField: 'max_completion_tokens',
	unknownField: unknownFields.openAiUnknownField,
	callIds: LONG_CALL_IDS,
	hasStreamOptions: true,
	rateLimitHeaders: openAiRateLimitHeaders,
};
const MISTRAL_LIKE = {
	...OPENAI,
	limitField: 'max_tokens',
	unknownField: unknownFields.mistralUnknownField,
};
const MISTRAL = {
	...MISTRAL_LIKE,
	callIds: SHORT_CALL_IDS,
	checksOrder: true,
	hasStreamOptions: false,
	rateLimitHeaders: mistralRateLimitHeaders,
};

module.exports = {
	mistral: bearerVendor(MISTRAL),
	mistralLike: bearerVendor(MISTRAL_LIKE),
	openai: bearerVendor(OPENAI),
};
