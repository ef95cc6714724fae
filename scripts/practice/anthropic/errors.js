const { checksFor } = require('../checks');

const error = (status, type, message, headers) => ({
	status,
	headers,
	body: { type: 'error', error: { type, message }, request_id: 'req_practice' },
});
const invalid = (message) => error(400, 'invalid_request_error', message);

const errors = {
	500: () => error(500, 'api_error', 'Internal server error'),
	529: () => error(529, 'overloaded_error', 'Overloaded'),
	401: () => error(401, 'authentication_error', 'invalid x-api-key'),
	429: ({ retryAfterSeconds }) =>
		error(
			429,
			'rate_limit_error',
			'This request would exceed the rate limit for your organization.',
			retryAfterSeconds === undefined ? {} : { 'retry-after': retryAfterSeconds },
		),
	'no-credit': () => invalid('Your credit balance is too low to access the Anthropic API.'),
	'too-long': () => invalid('prompt is too long: 250000 tokens > 200000 maximum'),
};

module.exports = {
	errors,
	notFound: error(404, 'not_found_error', 'Not Found'),
	noStream: invalid('stream: Streaming is not supported for this model.'),
	notJson: invalid('The request body is not valid JSON'),
	...checksFor({
		invalid,
		unknownField: (path) => invalid(`${path}: Extra inputs are not permitted`),
	}),
};
