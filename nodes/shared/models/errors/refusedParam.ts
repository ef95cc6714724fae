/** Which of our optional parameters a provider's error is about. */

import type { FailReason } from '../../chat/failures';
import type { OptionalParam } from '../../protocols/protocol';
import { anyOf, type Rule } from './refusalRule';
import { TOOL_REFUSALS } from './refusedTools';
import { TUNING_REFUSALS } from './refusedTuning';

/** Enough for any real message, and it keeps the patterns cheap. */
const LONGEST_READ = 4000;

const UNSUPPORTED = anyOf(
	/unsupported|(not|n't) (currently |yet )?(support|implement)|unavailable|not available|lacks/,
	/unknown|unrecogni[sz]ed|unexpected|extra.forbidden|extra (input|field)/,
	/not (permitted|allowed|enabled)|deprecated|instead/,
);
const ABOUT_THE_VALUE = /invalid schema|too complex|keyword|propert(y|ies)|range|between/i;

/** Not a file's stream, nor the media type `octet-stream`. */
const OUR_STREAM = /(?<![\w-]|(audio|video|image|input|file|data|byte|content|pdf) )stream/.source;

const STREAM_REFUSED = anyOf(
	// OpenAI, for an organisation that is not verified.
	/verified to stream/,
	/(not|n't|cannot) (currently |yet )?(support|allow) ['"`]?stream/,
	/(parameter|argument|field|key|value|supplied)s?:? ['"`]?stream\b/,
	/(^\s*|body\.)stream: |(only|use) non-?stream|set ['"`]?stream\W{1,4}(to )?false/,
	new RegExp(
		`${OUR_STREAM}(ing)?\\W{1,4}((true|mode|output|responses?|requests?)\\W{1,2})?(is |are )?(currently )?` +
			'(not (yet |currently )?(supported|implemented|available|allowed|enabled|permitted)|unsupported|disabled|must be .?false|does not support .?true)',
	),
	/(tools?|functions?|response_format|json)\b.{0,40}(not supported|cannot be used).{0,20}\bstream/,
);

const SYSTEM_ROLE_REFUSED = anyOf(
	/\b(system|developer)\W{0,2}[ _]?(role|message|prompt|instruction)?s?\W{1,2}((is|are) )?(not (supported|allowed|enabled|permitted)|unsupported)/,
	/(not|n't) (support|allow|accept) (the |a )?['"`]?(system|developer)/,
	/\brole\b.{0,30}['"`: ](system|developer)\b|(unknown|unrecogni[sz]ed).{0,30}system_?instruction/,
	// Chat templates that know two roles.
	/roles must alternate|only .?user.? and .?(assistant|model).? roles/,
);

const ROUTE_MISSING = anyOf(
	/(unexpected|unknown|unsupported|unrecogni[sz]ed|invalid|no such) (request )?(endpoint|route|path|url)/,
	/(endpoint|route|path) (is )?not (found|supported|implemented)|no route|web page/,
);
/** A 404 with these words comes from a route that exists. */
const ABOUT_THE_MODEL = /said:.*(\bmodels?\b|deployment|no endpoints found)/is;

const BESIDE_A_FEATURE = /tool|function|response_?format|json|structured/i;

/** The parameters that we add and can do without. Of those refused explicitly, the first one wins. */
const REFUSALS = {
	responsesApi: {
		named: anyOf(
			/responses\W? (api |endpoint )?is (not (supported|enabled|available)|enabled only)/,
			/(not|n't) (support(ed)?|available)( \w+){0,2} \W?(v1\/)?responses\b/,
			/use (the )?\W?(v1\/)?chat.completions|said: not implemented/,
		),
		isExplicit: true,
		warning: 'the server has no Responses API, so the request was sent again to Chat Completions.',
	},
	chatApi: {
		named: /(use|in|with|through|via) (the )?\W?(responses (api|endpoint)|v1\/responses)/i,
		isExplicit: true,
		onlyHere: BESIDE_A_FEATURE,
		warning: 'the model needs the Responses API, so the request was sent again there.',
	},
	streamOptions: {
		named: /stream_?options|include_usage/i,
		isExplicit: true,
		warning: 'the server refuses stream_options, so the request was sent again without it.',
	},
	eagerToolInput: {
		named: /eager_input_streaming/i,
		isExplicit: true,
		warning: 'the server refuses eager_input_streaming, so the request was sent again without it.',
	},
	stream: {
		named: STREAM_REFUSED,
		isExplicit: true,
		onlyHere: BESIDE_A_FEATURE,
		warning: 'the server refuses to stream, so the request was sent again for a whole reply.',
	},
	...TOOL_REFUSALS,
	systemRole: {
		named: SYSTEM_ROLE_REFUSED,
		isExplicit: true,
		warning:
			'the model has no system role, so the request was sent again with that text in the first turn.',
	},
	...TUNING_REFUSALS,
	limitName: {
		named: /max_(completion_)?tokens/i,
		warning:
			'the server refuses our name for the output limit, so the request was sent again with the other (max_tokens, max_completion_tokens).',
	},
	jsonMode: {
		named: anyOf(
			/response_?format|json_(schema|object)|output_(config|format)|text\.format/,
			/response_?(json_?schema|mime_?type)|structured.output|json.mode|guided.(json|decoding)/,
			/\bschemas?(\b|_compilation)|grammar/,
		),
		warning:
			'the model refuses our JSON mode, so the request was sent again without it. The answer is still checked.',
	},
	stop: {
		named: /\bstop(_?sequences?)?\b/i,
		warning:
			'the model refuses these stop texts, so the request was sent again without them. The answer is still cut at them.',
	},
	toolChoice: {
		named: /tool.?(choice|config)|function.?calling.?(config|mode)|forc\w+ (a )?tool/i,
		// A model that cannot be forced to call a tool can still be told to call none.
		onlyHere: /./,
		warning:
			'the model refuses this tool_choice, so the request was sent again with it in words. The answer is still checked.',
	},
	encryptedReasoning: {
		named: /encrypted.content|\binclude\b/i,
		warning: 'the model keeps no encrypted reasoning, so the request was sent again without it.',
	},
	nativeMessages: {
		named: /thinking|signature|different conversation|encrypted.content/i,
		warning:
			'the model refused its own earlier reasoning, so the request was sent again without it.',
	},
} satisfies Record<OptionalParam, Rule>;

const RULES = Object.entries(REFUSALS) as Array<[OptionalParam, Rule]>;

/** An error that names one of these has another cause than the JSON mode. */
const ABOUT_SOMETHING_ELSE = /image|audio|pdf|document|\bfile|max_\w*tokens|temperature/i;

/** With these words, an effort was refused for something else in this one request. */
const BESIDE_THINKING = /tool|function|max_\w*tokens|json/i;

const NAMES_NO_FIELD = /contains an invalid argument|too many states|too complex|grammar|schema/i;

/** A failed call. */
export interface Rejection {
	status: number;
	reason: FailReason;
	message: string;
	/** The output limit that it was sent with. */
	limit?: number;
	/** The provider's words, if it read the request and did not accept it. */
	objection?: string;
}

export interface RefusedParam {
	param: OptionalParam;
	warning: string;
	/** Which later requests should go without the parameter. */
	scope: 'any value' | 'this value' | 'none';
}

const refused = (param: OptionalParam, scope: RefusedParam['scope']): RefusedParam => ({
	param,
	scope,
	warning: REFUSALS[param].warning,
});

/** Servers also refuse with a 404, a 500 from a chat template, a 501, or an error in a 200. */
const mayBeRefusal = (status: number) => [200, 400, 404, 405, 422, 500, 501].includes(status);

function lacksRoute({ status, message }: Pick<Rejection, 'status' | 'message'>): boolean {
	if (status === 404) return ROUTE_MISSING.test(message) || !ABOUT_THE_MODEL.test(message);
	return status === 405 || status === 501 || (status <= 400 && ROUTE_MISSING.test(message));
}

function refusedExplicitly(
	words: string,
	sent: Array<[OptionalParam, Rule]>,
): RefusedParam | undefined {
	const [param, rule] = sent.find(([, one]) => one.isExplicit && one.named.test(words)) ?? [];
	return param && refused(param, rule?.onlyHere?.test(words) ? 'this value' : 'any value');
}

function namedFirst(words: string, sent: Array<[OptionalParam, Rule]>): RefusedParam | undefined {
	const named = sent
		// A limit that is too high stays too high under another name.
		.filter(([param]) => param !== 'limitName' || UNSUPPORTED.test(words))
		.filter(([, { named }]) => named.test(words))
		.sort(([, a], [, b]) => words.search(a.named) - words.search(b.named));
	// What clashes with thinking is the one to go, since the model may think unasked too.
	const first = named.find(([param]) => param !== 'reasoningEffort') ?? named[0];
	if (!first) return undefined;

	const [param, { onlyHere }] = first;
	if (param === 'nativeMessages') return refused(param, 'none');
	if (param === 'reasoningEffort' && BESIDE_THINKING.test(words)) return refused(param, 'none');
	// One caller's awkward schema must not cost every other caller the JSON mode.
	const isGeneral = UNSUPPORTED.test(words) && !ABOUT_THE_VALUE.test(words) && !onlyHere;
	return refused(param, isGeneral ? 'any value' : 'this value');
}

export function findRefusedParam(
	rejection: Rejection,
	wasSent: (param: OptionalParam) => boolean,
): RefusedParam | undefined {
	const { status, message, objection } = rejection;
	if (objection === undefined && !mayBeRefusal(status)) return undefined;
	const words = (objection ?? message).slice(0, LONGEST_READ);
	const sent = RULES.filter(([param]) => wasSent(param));

	const explicit = refusedExplicitly(words, sent);
	if (explicit) return explicit;
	if (wasSent('responsesApi') && lacksRoute({ status, message: words })) {
		return refused('responsesApi', 'any value');
	}
	// A gateway may lack the one API on which a model takes both tools and an effort.
	if (objection === undefined) {
		const isEffort = status === 400 && wasSent('reasoningEffort') && /reasoning_effort/.test(words);
		return isEffort ? refused('reasoningEffort', 'none') : undefined;
	}

	// Gemini and llama.cpp name nothing when they cannot compile a schema.
	const suspects: OptionalParam[] = NAMES_NO_FIELD.test(words)
		? ['jsonMode', 'strictTools', 'toolSchemas']
		: ['jsonMode'];
	const suspect = ABOUT_SOMETHING_ELSE.test(words)
		? undefined
		: [...suspects, 'hints' as const].find(wasSent);
	const found =
		namedFirst(words, sent) ??
		(suspect && refused(suspect, suspect === 'hints' ? 'none' : 'this value'));
	// A rate limit on one feature is temporary, so it is not remembered.
	return found && status === 429 ? { ...found, scope: 'none' } : found;
}
