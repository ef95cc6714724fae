import type { Cause } from './causes';
import type { ProviderError } from './providerError';

/** Enough for any real message, and it keeps the patterns below cheap. */
const LONGEST_READ = 4000;

interface ErrorPattern {
	cause: Cause;
	code?: RegExp;
	words?: RegExp;
}

const code = (...names: string[]) => new RegExp(` (${names.join('|')}) `);
const words = (...phrases: string[]) => new RegExp(phrases.join('|'), 'i');

/**
 * Statuses lie: no credit is a 400 at Anthropic and a 429 at OpenAI, and a bad Gemini key is a 400.
 * So the body is read first, and the first sign that fits wins.
 */
const PATTERNS: ErrorPattern[] = [
	{ cause: 'rateLimited', code: code('openrouter_in_flight_budget') },
	{ cause: 'limitUnaffordable', words: words('or fewer max_tokens') },
	{ cause: 'tooLarge', code: code('request_too_large'), words: words('request too large') },
	{
		cause: 'noCredit',
		code: code(
			'insufficient_(quota|balance|credits|funds)',
			'credit_balance_exhausted',
			'\\w+_(spend|usage)_limit_(exceeded|reached)',
			'billing_\\w+',
			'exceeded_current_quota_error',
			'payment_required',
			'budget_exceeded',
			'arrearage',
		),
		words: words(
			'credit balance is too low',
			'reached your specified.{0,40}usage limits',
			'credits are depleted',
			'used all available credits',
			"doesn't have any credits",
			'insufficient (account )?(balance|credits|funds)',
			'exceeded its (monthly )?spending cap',
		),
	},
	{
		cause: 'region',
		code: code('unsupported_country_region_territory', 'failed_precondition', 'forbidden'),
		words: words('location is not supported'),
	},
	{
		cause: 'badKey',
		code: code('authentication_error', 'invalid_api_key', 'api_key_\\w+', 'consumer_suspended'),
		words: words(
			'(incorrect|invalid|wrong|missing) (x-)?api.key',
			'api.key (is )?(not valid|invalid|expired|not found)',
			'reported as leaked',
			'organization has been (disabled|restricted)',
		),
	},
	{
		cause: 'tooLong',
		code: code(
			'context_length_exceeded',
			'exceed_context_size_error',
			'too_many_prompt_tokens',
			'string_above_max_length',
		),
		words: words(
			'(prompt|input|messages) (is |are )?too long',
			'maximum (context|model|prompt) length',
			'exceeds? (the )?(available |model.s )?context (window|size|length|limit)',
			'input token count.{0,40}exceeds',
			'too large for model with',
			'reduce the length',
			'exceeded model token limit',
		),
	},
	{
		cause: 'blocked',
		code: code(
			'content_(filter|policy_violation)',
			'responsibleaipolicyviolation',
			'moderation(_blocked)?',
			'data_inspection_failed',
			'invalid_prompt',
		),
		words: words(
			'flagged as potentially violating',
			'content exists risk',
			'content (management|filtering) policy',
			'(input|prompt) was flagged',
			'blocked by.{0,30}guardrail',
		),
	},
	{ cause: 'wroteBadJson', code: code('json_validate_failed', 'tool_use_failed') },
	{
		cause: 'wrongAddress',
		code: code('unknown_url'),
		words: words(
			'(invalid|unknown|unrecognized) (request )?url',
			'(unexpected|unknown|no such) (endpoint|route|path)',
			'(route|endpoint|path|page) not found',
			'no route matched',
		),
	},
	{ cause: 'needsResponsesApi', words: words('(use|in|with) (the responses api|/?v1/responses)') },
	// Sent as a 404 or a 500, though the row is well and only this request does not suit it.
	{
		cause: 'notAccepted',
		words: words('no endpoints found that (support|can handle)', 'input is not supported'),
	},
	{
		cause: 'noModel',
		code: code(
			'model_(not_found|decommissioned|not_supported|not_available)',
			'deploymentnotfound',
			'(invalid|unknown)_model',
		),
		words: words(
			'\\bmodel:? \\S*\\s?(does not exist|not exist|(is |was )?not found|has been (decommissioned|deprecated|retired))',
			'is not found for api version',
			'not a valid model',
			'(invalid|unknown) model(:|$| (name|id))',
		),
	},
	{ cause: 'down', code: code('overloaded_error', 'server_is_overloaded', 'capacity_exceeded') },
];

const BY_STATUS: Record<number, Cause> = {
	401: 'badKey',
	402: 'noCredit',
	403: 'noAccess',
	405: 'wrongAddress',
	407: 'noAccess',
	408: 'down',
	409: 'down',
	410: 'noModel',
	413: 'tooLarge',
	424: 'down',
	429: 'rateLimited',
	451: 'region',
	498: 'down',
	499: 'down',
};

/** An error inside a 200 may carry no status at all. */
const WITHOUT_STATUS: ErrorPattern[] = [
	{
		cause: 'rateLimited',
		code: code('rate_?limit\\w*', 'slow_down', 'resource_exhausted', 'too_many_requests'),
		words: words('rate.?limit', 'too many requests'),
	},
	{ cause: 'noAccess', code: code('permission_(error|denied)', 'unauthenticated') },
	{ cause: 'noModel', code: code('not_found(_error)?') },
	{ cause: 'notAccepted', code: code('invalid_(request_error|argument)') },
];

function byPattern(
	patterns: ErrorPattern[],
	{ status, codes, message }: ProviderError,
	asked: string,
): Cause | undefined {
	const said = message.slice(0, LONGEST_READ);
	const named = codes.slice(0, LONGEST_READ);
	const isSaid = (words?: RegExp) => {
		const [phrase] = words?.exec(said) ?? [];
		// An objection may quote the prompt, and a prompt about a bad key is not one.
		return phrase !== undefined && !([400, 422].includes(status) && asked.includes(phrase));
	};
	return patterns.find((pattern) => pattern.code?.test(named) || isSaid(pattern.words))?.cause;
}

export function classify(providerError: ProviderError, asked = ''): Cause {
	const { status, param, message, isJson } = providerError;
	if (status >= 300 && status < 400) return 'redirected';
	// A limit on tokens per minute is worded much like a prompt that is too long.
	const patterns = status === 429 ? PATTERNS.filter(({ cause }) => cause !== 'tooLong') : PATTERNS;
	const cause = byPattern(patterns, providerError, asked) ?? BY_STATUS[status];
	if (cause) return cause;
	if (status < 300) return byPattern(WITHOUT_STATUS, providerError, asked) ?? 'down';
	if (status >= 500) return 'down';
	if (status === 404) return isJson ? 'noModel' : 'wrongAddress';
	if (param === 'reasoning_effort' && /tools/i.test(message)) return 'needsResponsesApi';
	return 'notAccepted';
}
