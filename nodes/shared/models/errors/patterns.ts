import type { Cause } from './causes';

/** Fits an error that has one of the codes or says one of the phrases. */
export interface ErrorPattern {
	cause: Cause;
	code?: RegExp;
	words?: RegExp;
	/** Words that show a look-alike to be something else. */
	unless?: RegExp;
}

const code = (...names: string[]) => new RegExp(` (${names.join('|')}) `);
const words = (...phrases: string[]) => new RegExp(phrases.join('|'), 'gi');

/**
 * Statuses mislead: no credit is a 400 at Anthropic and a 429 at OpenAI, and a bad Gemini key is a
 * 400. So the body is read first, and the first pattern that fits wins.
 *
 * The codes are from each vendor's error reference or SDK. Bare numbers are Zhipu's. The phrases in
 * other languages are plain translations, for the gateways that answer in them.
 */
export const PATTERNS: ErrorPattern[] = [
	{ cause: 'schemaLimited', code: code('schema_compilation_rate_limit_exceeded') },
	// OpenRouter and DashScope word these like a lack of credit.
	{
		cause: 'rateLimited',
		code: code('openrouter_in_flight_budget', 'throttling\\S*'),
		words: words('allocated quota exceeded'),
		unless: /free allocated/i,
	},
	{ cause: 'limitUnaffordable', words: words('or fewer max_tokens') },
	{ cause: 'tooLarge', code: code('request_too_large'), words: words('request too large') },
	{
		cause: 'noCredit',
		code: code(
			'insufficient_(\\w+_)?(quota|balance|credits?|funds)',
			'credit_balance_exhausted',
			'\\w+_(spend|usage)_limit_(exceeded|reached)',
			'billing_\\w+',
			'exceeded_current_quota_error',
			'payment_required',
			'budget_exceeded',
			'access_terminated_error',
			'(insufficient_)?user_quota_(exceeded|not_enough)',
			'arrearage',
			'account_?overdue\\w*',
			'pre_consume_token_quota_failed',
			'allocationquota.freetieronly',
			'1113',
			'minimax_1008',
		),
		words: words(
			'(balance|credits?|funds) (is |are |has been |have been )?(too low|exhausted|depleted|insufficient|used up|not enough)',
			'(insufficient|exhausted|not (got |have )?enough|n.t have (any|enough)|out of|no remaining) (account |user )?(balance|credits?|funds)',
			'used all available credits',
			'reached your specified.{0,40}usage limits',
			'(exceeded|reached) (its|your|the) (monthly )?spend(ing)? (cap|limit)',
			'(key|spend(ing)?|credit) limit (is |was |has been )?(exceeded|reached)',
			'budget (limit |cap )?(has been |is |was )?(exceeded|reached|exhausted|spent|used up)',
			'(exceeded|exhausted|reached|over|crossed) ?(its |your |the )?((daily|weekly|monthly) )?budget(?!_)',
			'reached your (?!\\S*hour|session).{0,30}usage limit|out of extra usage',
			'(user|token|account) quota (is |has been )?(not enough|exhausted|used up)',
			'free tier .{0,30}exhausted|account is in arrears|unpaid invoices?',
			'free allocated quota exceeded',
			'overdue (balance|payment)',
			'(exceeded|depleted|used up) your (\\w+ ){0,2}credits',
			'requires billing|billing (is |has been )?(not (enabled|active)|disabled)',
			'(trial|subscription|plan) (has |is )?(expired|ended)',
			'(余额|餘額|额度)(不足|已用尽|已用完|已耗尽)|欠费',
			'残高が?不足|잔액이? 부족|недостаточно средств|saldo insuficiente|solde insuffisant',
			'guthaben (ist )?(aufgebraucht|nicht ausreichend)|credito insufficiente',
		),
		unless:
			/(per|an?|\/) ?(second|minute|min)\b|\b[rt]pm\b|(thinking|reasoning|token|time|retry|memory) budget/i,
	},
	{
		cause: 'blocked',
		code: code(
			'content_(filter(ed)?|blocked)',
			'censorship_blocked',
			'\\w*(content|bio|cyber|misalignment)_policy(_violation)?',
			'responsibleaipolicyviolation',
			'moderation(_blocked)?',
			'data_?inspection_?failed',
			'invalid_prompt',
			'prompt_blocked',
			'prohibited_content',
			'guardrail_(intervened|blocked)',
			'\\w*sensitive_?(words|content)_?detected\\S*',
			'(local:)?sensitive_words|new_sensitive',
			'1301',
			'minimax_102[67]',
		),
		words: words(
			'flagged (as|for) potentially',
			'(input|prompt|content|request|message) (was|has been|is) flagged',
			'(input|prompt|content|request|message) violates .{0,30}(guidelines|polic)',
			'content exists risk|considered high risk',
			'content (management|filtering) policy',
			'(blocked|rejected|filtered) (by|due to|for|as a result of).{0,30}(guardrail|safety|moderation|content (filter|polic))',
			'prohibited_content|safety_check_type',
			'(sensitive|inappropriate)[ _](words|content)|(input|output) new_sensitive',
			'(image|text) is sensitive|unsafe or sensitive|content (is |was )?blocked',
			'triggered .{0,30}(content|safety|moderation) (filter|polic|system)',
			'violate[ds] (the |a |our )?(guardrail|content|safety) polic',
			'(not|n.t) pass (the |our )?(content )?moderation',
			'敏感(内容|词|信息)|内容(违规|不合规)|违规内容|违禁|审核(未|不)通过',
			'コンテンツ(ポリシーに違反|フィルター?により)|콘텐츠 정책.{0,4}위반|не прош[её]л\\S? модерацию',
			'(vom|durch den) inhaltsfilter|par le filtre de contenu|(por el|pelo) filtro de conte',
		),
		// A filter that is down, or a ban of the whole account, is not about this prompt.
		unless:
			/(service|filter|check) (is )?(temporarily )?(unavailable|timed out)|服务不可用|(account|organization|key) (has been|was|is) (suspended|disabled|banned|deactivated)/i,
	},
	{
		cause: 'region',
		code: code('unsupported_country_region_territory', 'failed_precondition'),
		words: words('location is not supported', '^request not allowed$'),
	},
	{
		cause: 'accountBarred',
		code: code('cmek_(key_disabled|key_network_blocked|not_approved)', 'organization_on_hold'),
	},
	{ cause: 'needsRegion', code: code('inference_geo_required') },
	{
		cause: 'badKey',
		code: code(
			'authentication_error',
			'invalid_?api_?key',
			'api_key_\\w+',
			'consumer_suspended',
			'authfailure\\S*',
			'minimax_(1004|2049)',
			'baidu_11[01]',
		),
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
			'(model_)?context_(length|window)_exceeded',
			'exceed_context_size_error',
			'too_many_prompt_tokens',
			'string_above_max_length',
			'model_max_prompt_tokens_exceeded',
			'1261',
		),
		words: words(
			'(prompt|input|messages|conversation) (is |are |was )?too long',
			'(prompt|input)( length| tokens?)?( \\(?\\d+( tokens)?\\)?)? exceed(s|ed)?\\b',
			'maximum (context|model|prompt|input) length',
			'(exceed(s|ed)?|(longer|greater|larger) than) (the |this )?(available |model.s )?(max(imum)? )?context',
			'context (window|size|length|limit) (has been |is |was )?(exceeded|full|overflow)',
			'input token count.{0,40}exceeds',
			'too large for model with',
			'reduce the length',
			'context[_ ](length|window)[_ ]exceed(s|ed)|too long for the context',
			'(prompt )?token count of \\d+ exceeds|maximum allowed input length',
			'prompt has [\\d,]+ tokens.{0,30}context size|input.{0,30} is too large to process',
			'(do|does|did|would)( not|n.t) fit (in|into) .{0,20}context',
			'exceeded model token limit',
			'range of input length',
			'too many input tokens|tokens in the prompt cannot exceed|exceeds? max message tokens',
			'context (the )?overflows',
			'`inputs` (must have less than|tokens \\+ `max_new_tokens`)',
			'(输入|上下文|prompt) ?(内容|长度)?(超长|过长|超过|超出)',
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
	// Sent as a 200, 403, 404 or 500, though the row is well and only this request does not suit it.
	{
		cause: 'notAccepted',
		code: code('organization_media_urls_disabled', '(\\w+_)?image(_\\w+)?', 'minimax_2013'),
		words: words(
			'no endpoints found that (support|can handle)',
			'input is not supported',
			'(not|n.t) support (images?|audio|vision|multi-?modal|pdfs?)\\b|not a multi-?modal model',
			'missing data required for image input',
			'system role (is )?not supported|roles must alternate',
		),
	},
	{
		cause: 'noModel',
		code: code(
			'model_(not_found|decommissioned|not_supported|not_available)',
			'deploymentnotfound',
			'(invalid|unknown)_model',
			'1211',
		),
		words: words(
			'\\bmodel:? \\S{0,200}\\s?(does not exist|not exist|(is |was )?not found|has been (decommissioned|deprecated|retired))',
			'is not found for api version',
			'not a valid model',
			'(invalid|unknown) model(:|$| (name|id))',
			'模型不存在',
		),
	},
	{ cause: 'down', code: code('overloaded_error', 'server_is_overloaded', 'capacity_exceeded') },
	{
		cause: 'rateLimited',
		code: code(
			'(rate_?limit|requestlimitexceeded)\\S*',
			'too_?many_?requests\\w*',
			'throttled\\w*',
			'130[23]',
			'minimax_1002',
			'baidu_(4|18|33650[12])',
		),
		words: words(
			'rate.?limit (is |was |has been )?(exceeded|reached)',
			'(exceeded|reached) (the |your )?rate.?limit',
			'too many (concurrent )?requests',
			'\\b(qps|rpm|tpm) (request )?limit',
			'请求过于频繁|频率(过高|超限)|并发数?(过高|超限)|速率限制',
			'zu viele anfragen|trop de requêtes|demasiadas solicitudes|слишком много запросов',
		),
	},
];

/** For an error inside a 200 that names no status. Beside a status, these would be too loose. */
export const WITHOUT_STATUS: ErrorPattern[] = [
	{
		cause: 'rateLimited',
		code: code('slow_down', 'resource_exhausted'),
		words: words('rate.?limit', 'throttl', '限流'),
	},
	{
		cause: 'badKey',
		words: words(
			'authentication (error|failed)|unauthori[sz]ed',
			'(access|auth\\w*) token (is |has )?(invalid|expired)|invalid (access )?token',
			'(令牌|密钥)(无效|已过期|错误)|(鉴权|认证|身份验证)失败',
		),
	},
	{ cause: 'noAccess', code: code('permission_(error|denied)', 'unauthenticated', 'forbidden') },
	{ cause: 'noModel', code: code('not_found(_error)?') },
	{ cause: 'notAccepted', code: code('invalid_(request_error|argument)') },
];
