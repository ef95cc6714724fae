// Bearer providers: OpenAI itself, and compatible servers with Mistral's stricter habits.

const { Rejection, checksFor } = require('../checks');
const { randomId } = require('../ids');
const { modelIds } = require('../models');
const { chatProtocol } = require('./chat');
const { errors, invalid, notFound, notJson, ...unknownFields } = require('./errors');
const { responsesProtocol } = require('./responses');

const MODELS = modelIds('gpt', ['gpt-6-luna', 'gpt-6-sol', 'gpt-6.2-sol']);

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

function bearerVendor({ limitField, unknownField, callIds }) {
	const dialect = { limitField, callIds, ...checksFor({ invalid, unknownField }) };
	return {
		basePath: '/v1',
		protocols: [chatProtocol(dialect), responsesProtocol(dialect)],
		modelsRoute: /^GET \/v1\/models$/,
		authorize(headers, apiKey) {
			if (headers.authorization !== `Bearer ${apiKey}`) throw new Rejection(errors[401]());
		},
		listModels: () => ({
			object: 'list',
			data: MODELS.map((id) => ({ id, object: 'model', created: 0, owned_by: 'practice' })),
		}),
		errors,
		notFound,
		notJson,
	};
}

const openai = bearerVendor({
	limitField: 'max_completion_tokens',
	unknownField: unknownFields.openAiUnknownField,
	callIds: LONG_CALL_IDS,
});

const mistralLike = ({ shortCallIds = false } = {}) =>
	bearerVendor({
		limitField: 'max_tokens',
		unknownField: unknownFields.mistralUnknownField,
		callIds: shortCallIds ? SHORT_CALL_IDS : LONG_CALL_IDS,
	});

module.exports = { mistralLike, openai };
