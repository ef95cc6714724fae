const { USAGE } = require('../answers');
const { Rejection } = require('../checks');
const { randomId } = require('../ids');
const { modelIds } = require('../models');
const { errors, noStream, notFound, notJson } = require('./errors');
const { read } = require('./request');
const { stream } = require('./stream');

const MODELS = modelIds('gemini', [
	'gemini-3.5-flash-lite',
	'gemini-4-hydrogen',
	'gemini-embedding-001',
]);
const FINISH_REASONS = { stop: 'STOP', length: 'MAX_TOKENS', refusal: 'SAFETY' };

function authorize(headers, apiKey) {
	if (headers['x-goog-api-key'] !== apiKey) throw new Rejection(errors[401]());
}

function write({ text, toolCalls, finish, thinking }, { model }, issued) {
	const calls = toolCalls.map(({ name, input = {} }) => ({ functionCall: { name, args: input } }));
	if (calls.length > 0) {
		calls[0].thoughtSignature = randomId(48);
		issued.set(
			calls[0].thoughtSignature,
			toolCalls.map(({ name }) => name),
		);
	}
	const isSigned = thinking !== undefined && calls.length === 0;
	const textPart = { text, ...(isSigned && { thoughtSignature: randomId(48) }) };
	const parts = [
		...(thinking ? [{ text: thinking, thought: true }] : []),
		...(text && finish !== 'refusal' ? [textPart] : []),
		...calls,
	];
	return {
		candidates: [
			{
				content: { role: 'model', ...(parts.length > 0 && { parts }) },
				finishReason: FINISH_REASONS[finish],
				index: 0,
			},
		],
		usageMetadata: {
			promptTokenCount: USAGE.inputTokens,
			candidatesTokenCount: USAGE.outputTokens,
			totalTokenCount: USAGE.inputTokens + USAGE.outputTokens,
		},
		modelVersion: model,
		responseId: randomId(22),
	};
}

function listModels(query) {
	const start = Number(query.get('pageToken'));
	const end = start + Math.min(Number(query.get('pageSize')) || 50, 1000);
	return {
		models: MODELS.slice(start, end).map((id) => ({
			name: `models/${id}`,
			displayName: id,
			supportedGenerationMethods: [id.includes('embedding') ? 'embedContent' : 'generateContent'],
		})),
		nextPageToken: end < MODELS.length ? String(end) : undefined,
	};
}

const gemini = {
	basePath: '',
	protocols: [
		{
			route: /^POST \/v1(beta)?\/models\/[^/]+:(generate|streamGenerate)Content$/,
			read,
			write,
			stream,
		},
	],
	modelsRoute: /^GET \/v1(beta)?\/models$/,
	authorize,
	listModels,
	// Gemini tells of its limits only in the body of a 429.
	rateLimitHeaders: () => ({}),
	errors,
	noStream,
	notFound,
	notJson,
};

module.exports = { gemini };
