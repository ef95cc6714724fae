const { checksFor } = require('../checks');

const error = (code, status, message, details) => ({
	status: code,
	body: { error: { code, message, status, details } },
});
const invalid = (message, details) => error(400, 'INVALID_ARGUMENT', message, details);
const detail = (type, fields) => ({ '@type': `type.googleapis.com/google.rpc.${type}`, ...fields });

const errors = {
	500: () => error(500, 'INTERNAL', 'An internal error has occurred.'),
	// Gemini says "overloaded" with a 503, and "wrong key" with a 400.
	529: () => error(503, 'UNAVAILABLE', 'This model is currently experiencing high demand.'),
	401: () =>
		invalid('API key not valid. Please pass a valid API key.', [
			detail('ErrorInfo', { reason: 'API_KEY_INVALID', domain: 'googleapis.com' }),
		]),
	429: ({ retryAfterSeconds }) =>
		error(
			429,
			'RESOURCE_EXHAUSTED',
			'You exceeded your current quota, please check your plan and billing details.',
			[
				detail('QuotaFailure', {
					violations: [{ quotaId: 'GenerateRequestsPerMinutePerProjectPerModel' }],
				}),
				...(retryAfterSeconds === undefined
					? []
					: [detail('RetryInfo', { retryDelay: `${retryAfterSeconds}s` })]),
			],
		),
	'no-credit': () => error(402, 'RESOURCE_EXHAUSTED', 'Your prepayment credits are depleted.'),
	'too-long': () =>
		invalid('The input token count (1200000) exceeds the maximum number of tokens allowed.'),
};

module.exports = {
	errors,
	notFound: error(404, 'NOT_FOUND', 'The requested URL was not found on this server.'),
	noStream: invalid('This model does not support streamGenerateContent.'),
	notJson: invalid('Invalid JSON payload received.'),
	...checksFor({
		invalid,
		unknownField(path) {
			const [name, ...parents] = path.split('.').reverse();
			const where = parents.length > 0 ? ` at '${parents.reverse().join('.')}'` : '';
			return invalid(
				`Invalid JSON payload received. Unknown name "${name}"${where}: Cannot find field.`,
			);
		},
	}),
};
