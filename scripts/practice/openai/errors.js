const error = (status, type, code, message, { param = null, headers } = {}) => ({
	status,
	headers,
	body: { error: { message, type, param, code } },
});

const invalid = (message, { param, code = null } = {}) =>
	error(400, 'invalid_request_error', code, message, { param });

const errors = {
	500: () => error(500, 'server_error', null, 'The server had an error processing your request.'),
	// OpenAI says "overloaded" with a 503.
	529: () => error(503, 'server_error', 'server_is_overloaded', 'Our servers are overloaded.'),
	401: () => error(401, 'invalid_request_error', 'invalid_api_key', 'Incorrect API key provided.'),
	429: ({ retryAfterSeconds }) =>
		error(429, 'requests', 'rate_limit_exceeded', 'Rate limit reached on requests per min.', {
			headers: retryAfterSeconds === undefined ? {} : { 'retry-after': retryAfterSeconds },
		}),
	'no-credit': () =>
		error(
			429,
			'insufficient_quota',
			'insufficient_quota',
			'You exceeded your current quota, please check your plan and billing details.',
		),
	'too-long': () =>
		invalid("This model's maximum context length is 128000 tokens.", {
			param: 'messages',
			code: 'context_length_exceeded',
		}),
};

function openAiUnknownField(param) {
	if (param !== 'max_tokens') {
		return invalid(`Unknown parameter: '${param}'.`, { param, code: 'unknown_parameter' });
	}
	return invalid(
		"Unsupported parameter: 'max_tokens' is not supported with this model. " +
			"Use 'max_completion_tokens' instead.",
		{ param, code: 'unsupported_parameter' },
	);
}

function mistralUnknownField(path) {
	const loc = ['body', ...path.split('.')];
	const detail = [{ type: 'extra_forbidden', loc, msg: 'Extra inputs are not permitted' }];
	return {
		status: 422,
		body: {
			object: 'error',
			message: { detail },
			type: 'invalid_request_error',
			param: null,
			code: null,
		},
	};
}

module.exports = {
	errors,
	invalid,
	mistralUnknownField,
	openAiUnknownField,
	notFound: error(404, 'invalid_request_error', 'unknown_url', 'Unknown request URL.'),
	noStream: invalid('Your organization must be verified to stream this model.', {
		param: 'stream',
		code: 'unsupported_value',
	}),
	notJson: invalid('We could not parse the JSON body of your request.'),
};
