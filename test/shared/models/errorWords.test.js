// Errors whose status misleads, each kind beside the look-alikes that must keep their cause.

const assert = require('node:assert/strict');
const { test } = require('node:test');
const { read } = require('../../support/replies');

const said = (message, more) => ({ error: { message, ...more } });
const reasonOf = (status, body, options) =>
	read('openai', typeof body === 'string' ? said(body) : body, { status, ...options }).failure
		?.reason;

// prettier-ignore
const KINDS = {
	'a content filter': {
		refusal: [
			[403, { code: 'The caller does not have permission', error: 'Content violates usage guidelines. Failed check: SAFETY_CHECK_TYPE_CSAM' }],
			[400, said('This was flagged for potentially high-risk cyber activity.', { code: 'cyber_policy' })],
			[400, said('Input data may contain inappropriate content.', { code: 'DataInspectionFailed' })],
			[400, said('No.', { code: 'InputTextSensitiveContentDetected' })],
			[400, 'Your request was rejected as a result of our safety system.'],
			[500, 'Output blocked by content filtering policy'],
			[502, 'Upstream error: the prompt was blocked due to safety reasons'],
			[403, 'Request blocked by a guardrail.'],
			[500, 'Violated guardrail policy'],
			[500, said('No.', { type: 'new_api_error', code: 'local:sensitive_words' })],
			[500, 'OpenAIException - sensitive_words_detected (request id: 1)'],
			[500, 'The image is sensitive, please check your input (1026)'],
			[500, 'The system detected potentially unsafe or sensitive content in the input.'],
			[500, 'Your prompt triggered our content filter.'],
			[451, said('The content you provided or machine outputted is blocked.', { type: 'censorship_blocked' })],
			[403, 'Your message did not pass the moderation check.'],
			[500, '请求包含违规内容，已被拦截'],
			[500, '内容审核未通过'],
			[403, 'Die Anfrage wurde vom Inhaltsfilter blockiert.'],
			[403, 'コンテンツポリシーに違反しています'],
			[403, 'Запрос не прошёл модерацию'],
		],
		server_error: [
			[503, 'The safety check timed out.'],
			[500, 'The content filter is temporarily unavailable.'],
			[500, '内容审核服务异常'],
		],
		auth_failed: [
			[403, 'Your account has been suspended for inappropriate content.'],
			[403, "Blocked by your organization's IP policy."],
			[451, 'Unavailable for legal reasons.'],
		],
	},
	'a lack of credit': {
		billing: [
			[400, said('Access denied, please make sure your account is in good standing.', { code: 'Arrearage' })],
			[403, { code: 30001, message: 'Sorry, your account balance is insufficient' }],
			[429, said('Your account is suspended, please check your plan.', { type: 'exceeded_current_quota_error' })],
			[400, said('Budget has been exceeded! Current cost: 10.2, Max budget: 10', { type: 'budget_exceeded' })],
			[403, "Your newly created team doesn't have any credits yet."],
			[401, 'Insufficient credits. Add more to go on.'],
			[403, 'You have exceeded your monthly included credits.'],
			[403, 'This API method requires billing to be enabled.'],
			[403, 'Your free trial has expired.'],
			[403, 'Budget limit exceeded (monthly limit). Contact your org admin.'],
			[403, 'Your team has exceeded its monthly budget.'],
			[401, 'ExceededBudget: End User=kim over budget.'],
			[403, said("You've reached your usage limit for this billing cycle.", { type: 'permission_error' })],
			[403, said('No.', { type: 'access_terminated_error' })],
			[403, 'user quota is not enough'],
			[403, 'The free tier of the model has been exhausted.'],
			[403, '该令牌额度已用尽'],
			[403, 'Ihr Guthaben ist aufgebraucht.'],
			[403, 'Недостаточно средств на балансе'],
		],
		rate_limited: [
			[429, 'Key limit exceeded: 20 requests per minute.'],
			[429, 'You have reached your hourly usage limit.'],
			[429, 'Slow down, or add credits for a higher tier.'],
		],
		server_error: [[500, 'The load balancer is exhausted.'], [503, 'The retry budget is exhausted.']],
		bad_request: [[400, 'The thinking budget exceeded the limit.']],
	},
	'an account that takes no request': {
		auth_failed: ['cmek_not_approved', 'inference_geo_required'].map((error_code) => [
			400, said('No.', { type: 'invalid_request_error', details: { error_code } }),
		]),
	},
	throttling: {
		rate_limited: [
			[400, { message: 'Rate exceeded', __type: 'ThrottlingException' }],
			[503, 'Too many concurrent requests.'],
			[500, 'Upstream error: 429 Too Many Requests'],
			[403, said('No.', { code: 'RateLimitExceeded.EndpointRPMExceeded' })],
			[400, '请求过于频繁，请稍后再试'],
			[403, 'Zu viele Anfragen.'],
			[403, 'Слишком много запросов'],
		],
		bad_request: [[400, 'Too many images in this request.']],
		server_error: [[503, 'The model is at capacity.']],
	},
	'a full context': {
		context_too_long: [
			[400, 'Input is too long for requested model.'],
			[400, 'the request exceeds the available context size, try increasing it'],
			[400, 'Trying to keep the first 9000 tokens when context the overflows. The model is loaded with context length of only 4096 tokens.'],
			[400, 'too many tokens: total number of tokens in the prompt cannot exceed 4081'],
			[400, 'The decoder prompt (length 9000) is longer than the maximum model length of 8192.'],
			[400, 'Total tokens of image and text exceed max message tokens.'],
			[422, 'Input validation error: `inputs` tokens + `max_new_tokens` must be <= 4096.'],
			[500, 'input length and `max_tokens` exceed context limit: 199000 + 8192 > 200000'],
			[400, '输入内容过长'],
			[500, 'Context size has been exceeded.'],
			[500, 'context window exceeds limit (2013)'],
			[500, 'input (9000 tokens) is too large to process. increase the physical batch size'],
			[500, 'prompt token count of 130000 exceeds the limit of 128000'],
			[502, 'Upstream error: context_length_exceeded'],
			[500, 'The prompt has 9,000 tokens, but the configured context size is 8,192 tokens'],
			[500, "The messages do not fit in the model's context."],
		],
		bad_request: [
			[400, 'max_tokens: 99999 > 64000, which is the maximum allowed number of output tokens'],
			[400, "The tool's name is too long."],
		],
		server_error: [[504, 'context deadline exceeded'], [500, 'context canceled']],
	},
	"a vendor's envelope in a 200": {
		billing: [[200, { base_resp: { status_code: 1008, status_msg: 'No.' } }]],
		refusal: [[200, { choices: [{ message: { content: 'Once' } }], base_resp: { status_code: 1027, status_msg: 'No.' } }]],
		rate_limited: [
			[200, { error_code: 336501, error_msg: 'No.' }],
			[200, { Response: { Error: { Code: 'RequestLimitExceeded', Message: 'No.' } } }],
			[200, { statusCode: 429, message: 'No.' }],
		],
		auth_failed: [
			[200, { error_code: 110, error_msg: 'No.' }],
			[200, { Response: { Error: { Code: 'AuthFailure.SignatureFailure', Message: 'No.' } } }],
			[200, { code: 1001, msg: '令牌已过期', success: false }],
			[200, { header: { code: 11200, message: 'Unauthorized app' } }],
		],
		server_error: [
			[200, { code: 50505, message: 'Model service overloaded.', data: null }],
			[200, { status: 'error', message: 'The worker died.' }],
		],
	},
};

for (const [kind, verdicts] of Object.entries(KINDS)) {
	test(`${kind} is told from its look-alikes`, () => {
		const misread = Object.entries(verdicts).flatMap(([reason, replies]) =>
			replies
				.map(([status, body]) => [body, reasonOf(status, body)])
				.filter(([, found]) => found !== reason),
		);
		assert.deepEqual(misread, []);
	});
}

test("an envelope's keys beside an answer are no error", () => {
	const choices = [{ message: { content: 'Yes' } }];
	for (const envelope of [
		{ code: 0, message: 'Success' },
		{ code: 'Success', msg: 'Done' },
		{ code: 10000, message: 'All is well' },
		{ base_resp: { status_code: 0, status_msg: '' } },
		{ success: true, errors: [] },
	]) {
		assert.equal(reasonOf(200, { ...envelope, choices }), undefined, JSON.stringify(envelope));
	}
});

const asking = (content) => ({ asked: JSON.stringify({ messages: [{ role: 'user', content }] }) });

test('an error that quotes the prompt does not take its cause from it', () => {
	for (const [prompt, message] of [
		['Why "Invalid  API\nKey"?', `Cannot parse the message: 'why "invalid api key"?'`],
		['My credit balance is too low', 'Unsupported content near MY CREDIT BALANCE IS TOO LOW'],
		['Explain: rate limit exceeded', 'Bad field (got "Explain: rate limit exceeded")'],
		['It says the prompt is too long.', 'Invalid value: ...says the prompt is too long...'],
		['为什么余额不足', '无法解析输入：为什么余额不足'],
	]) {
		assert.equal(reasonOf(400, message, asking(prompt)), 'bad_request', message);
	}
});

test('a real error keeps its cause when the prompt says the same', () => {
	for (const [status, message, reason] of [
		[400, 'Your credit balance is too low to access the API.', 'billing'],
		[400, 'Upstream error: Your credit balance is too low.', 'billing'],
		[400, 'API key not valid. Please pass a valid API key.', 'auth_failed'],
		[400, 'prompt is too long: 9 tokens > 8 maximum', 'context_too_long'],
		[403, 'Denied: insufficient balance', 'billing'],
	]) {
		assert.equal(reasonOf(status, message, asking(`What does "${message}" mean?`)), reason);
	}
});

const saying = (content, completion_tokens) => ({
	choices: [{ message: { content }, finish_reason: 'stop' }],
	usage: { completion_tokens },
});

for (const [text, reason] of [
	['[Proxy error] 502 Bad Gateway', 'server_error'],
	["Error code: 401 - {'error': 'No.'}", 'auth_failed'],
	['**Error 503**: no healthy upstream', 'server_error'],
	['Request failed with status code 429', 'rate_limited'],
	['litellm.RateLimitError: too many requests', 'rate_limited'],
	['{"error": {"type": "overloaded_error", "message": "Overloaded"}}', 'server_error'],
	['Your API key has insufficient credits.', 'billing'],
	['请求失败：余额不足', 'billing'],
]) {
	test(`"${text}" as the assistant's text is ${reason}, unless a model wrote it`, () => {
		assert.equal(reasonOf(200, saying(text)), reason);
		assert.equal(reasonOf(200, saying(text, 12)), undefined);
	});
}

test('an answer about an error is an answer, also from a server that counts no tokens', () => {
	for (const text of [
		'Error 404 means that the page is gone.',
		'Error: the total in row 3 is wrong.',
		'Your card was declined for insufficient funds.',
		'Error 500: this happens when the server crashes.',
		'{"error": {"message": "Name is missing", "field": "name"}}',
		'{"error": null, "total": 429}',
		'Errors: 401 of 9,000 rows.',
	]) {
		assert.equal(reasonOf(200, saying(text)), undefined, text);
	}
});
