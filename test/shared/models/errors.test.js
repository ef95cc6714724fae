const assert = require('node:assert/strict');
const { test } = require('node:test');
const { read } = require('../../support/replies');

const said = (message, more) => ({ error: { message, ...more } });
const coded = (code) => said('No.', { code });
const google = (status, message, reason) => said(message, { status, details: [{ reason }] });

const ERRORS = {
	auth_failed: [
		[401, { detail: 'Unauthorized' }],
		[403, said('No.', { type: 'permission_error' })],
		[403, said('Request not allowed', { type: 'forbidden' })],
		[403, coded('unsupported_country_region_territory')],
		[400, [google('INVALID_ARGUMENT', 'Any wording.', 'API_KEY_INVALID')]],
		[400, google('FAILED_PRECONDITION', 'User location is not supported for the API use.')],
		[
			400,
			{
				code: 'Client specified an invalid argument',
				error: 'Incorrect API key provided: xa***yz.',
			},
		],
		[200, coded(401)],
	],
	billing: [
		[400, said('Your credit balance is too low to access the API.')],
		[400, said('You have reached your specified workspace API usage limits.')],
		[
			429,
			said('No.', {
				type: 'rate_limit_error',
				details: { error_code: 'enforced_spend_limit_reached' },
			}),
		],
		[429, said('No.', { type: 'insufficient_quota' })],
		[429, coded('credit_balance_exhausted')],
		[429, coded('organization_spend_limit_exceeded')],
		[429, coded('project_spend_limit_exceeded')],
		[429, coded('organization_usage_limit_exceeded')],
		[429, google('RESOURCE_EXHAUSTED', 'Your prepayment credits are depleted.')],
		[403, { error: 'Your team has either used all available credits or reached its limit.' }],
		[402, ''],
	],
	rate_limited: [
		[429, coded('slow_down')],
		[
			429,
			google('RESOURCE_EXHAUSTED', 'You exceeded your current quota, check your billing details.'),
		],
		[429, said('Too many tokens a minute. Reduce the length of prompts, or see /settings/billing')],
		[402, said('No.', { metadata: { limit_source: 'openrouter_in_flight_budget' } })],
		[200, { choices: [{ message: { content: 'Half' }, error: { code: 429, message: 'No.' } }] }],
		[200, { type: 'error', error: { type: 'rate_limit_error', message: 'No.' } }],
	],
	context_too_long: [
		[400, said('prompt is too long: 9 tokens > 8 maximum')],
		[400, coded('context_length_exceeded')],
		[400, said('Your input exceeds the context window of this model.')],
		[400, said('The input token count (9) exceeds the maximum number of tokens allowed (8).')],
		[400, said('Please reduce the length of the messages.')],
		[400, { error: "This model's maximum prompt length is 8." }],
		[
			400,
			{ object: 'error', message: 'Prompt contains 9 tokens, too large for model with 8 maximum' },
		],
		[400, said('No.', { type: 'exceed_context_size_error' })],
		[
			429,
			said('Request too large for this model on tokens per min', { code: 'rate_limit_exceeded' }),
		],
		[413, '<html>Too large</html>'],
		[
			400,
			said('Provider returned error', {
				metadata: { raw: JSON.stringify(coded('context_length_exceeded')) },
			}),
		],
	],
	model_not_found: [
		[404, said('model: claude-x', { type: 'not_found_error' })],
		[400, coded('model_decommissioned')],
		[404, coded('DeploymentNotFound')],
		[404, { error: 'model "llama" not found, try pulling it first' }],
		[400, said('Model Not Exist')],
		[400, said('vendor/x is not a valid model ID')],
	],
	refusal: [
		[400, coded('invalid_prompt')],
		[
			400,
			said('Your prompt was flagged as potentially violating our policy.', {
				code: 'invalid_prompt',
			}),
		],
		[400, said('No.', { innererror: { code: 'ResponsibleAIPolicyViolation' } })],
		[400, said('Content Exists Risk')],
		[403, said('No.', { metadata: { reasons: ['violence'] } })],
	],
	invalid_json: [[400, coded('json_validate_failed')]],
	server_error: [
		[529, said('Overloaded', { type: 'overloaded_error' })],
		[408, coded(408)],
		[498, coded('capacity_exceeded')],
		[503, 'Loading model'],
		[522, ''],
		[524, { cloudflare_error: true }],
		[200, said('The upstream failed.')],
	],
	bad_request: [
		[404, said('No endpoints found that support image input')],
		[500, said('image input is not supported')],
		[400, said('This model does not support that effort.')],
		[402, said('This request requires more credits, or fewer max_tokens.')],
		[422, { object: 'error', message: { detail: [{ loc: ['body', 'x'], msg: 'Extra inputs' }] } }],
	],
	bad_response: [
		[200, ' \n\n'],
		[200, '{"choices": [{"mess'],
		[200, 'data: {"choices": []}\n\n'],
		[200, { error: 'Unexpected endpoint or method. (POST /chat/completions)' }],
		[404, '404 page not found'],
		[301, ''],
		[404, said('Invalid URL (POST /v1/responses)')],
	],
};

for (const [reason, replies] of Object.entries(ERRORS)) {
	test(`${reason} is told from the body, whatever the status says`, () => {
		for (const [status, body] of replies) {
			assert.equal(read('openai', body, { status }).failure?.reason, reason, JSON.stringify(body));
		}
	});
}

test('an empty error key beside a good answer is no error', () => {
	for (const error of [null, {}, '', { code: 0, message: '' }]) {
		assert.equal(
			read('openai', { error, choices: [{ message: { content: 'Yes' } }] }).reply.text,
			'Yes',
		);
	}
});

test('a message gives the cause, the remedy and what the provider said, but never a web page', () => {
	const messageOf = (wire, status, body) => read(wire, body, { status }).failure.message;
	assert.match(
		messageOf('anthropic', 400, said('Your credit balance is too low.')),
		/no credit on this Anthropic account.*Top it up\. It said: Your credit balance/,
	);
	assert.match(messageOf('openai', 404, '<html>Not here</html>'), /returned a web page/);
	assert.match(
		messageOf('openai', 404, said('This model is only supported in v1/responses.')),
		/API to Responses\./,
	);
	assert.doesNotMatch(messageOf('openai', 502, '<html>Your IP: 203.0.113.9</html>'), /203/);
	assert.match(
		messageOf(
			'openai',
			400,
			said('Function tools are not supported here.', { param: 'reasoning_effort' }),
		),
		/API to Responses\./,
	);
});
