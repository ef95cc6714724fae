/** How servers refuse each optional part of a request, and what the owner is told of the resend. */

import type { OptionalParam } from '../../protocols/protocol';

interface Rule {
	/** How an error speaks of the parameter. */
	named?: RegExp;
	/** If the error has these words, the refusal is remembered only for the value that was sent. */
	thisValueOnly?: RegExp;
	warning: string;
}

export const either = (...patterns: RegExp[]): RegExp =>
	new RegExp(patterns.map(({ source }) => source).join('|'), 'i');

const without = (name: string) =>
	`the provider refuses this ${name}, so the request was sent again without it.`;

const ALWAYS = /./;
const BESIDE_A_FEATURE = /tool|function|response_?format|json|structured/i;
const EFFORT = /(effort|thinking|reasoning|budget)/.source;
/** Not a file's stream, nor the media type `octet-stream`. */
const OUR_STREAM = /(?<![\w-]|(audio|video|image|input|file|data|byte|content|pdf) )stream/.source;

const TOOL_SCHEMA = either(
	/invalid.function.parameters|invalid (json )?schema for (function|tool)|input_?schema/,
	/function_?declarations|function\W(parameters|description)|tools\W{1,2}\d+\W{1,2}(parameters|description)/,
	/(tool|function)('s| call| parameters?)? (json )?schema|schema conversion failed|ref loops/,
);

const LACKS = /(must|has to) be (passed|sent) back|missing|required/.source;
const lacking = (field: RegExp) =>
	new RegExp(`(${field.source}).{0,60}(${LACKS})|(missing|requires).{0,20}(${field.source})`, 'i');

const NO_REASONING = lacking(/reasoning.content/);
const NO_SIGNATURE = lacking(/thought.?signature/);

/**
 * These patterns match a refusal and not just a name, so they count in any error. The first one
 * that fits wins, so the remedy that changes least comes first.
 */
export const EXPLICIT = {
	responsesApi: {
		named: either(
			/responses\W? (api |endpoint )?is (not (supported|enabled|available)|enabled only)/,
			/(not|n't) (support(ed)?|available)( \w+){0,2} \W?(v1\/)?responses\b/,
			/use (the )?\W?(v1\/)?chat.completions|said: not implemented/,
		),
		warning: 'the server has no Responses API, so the request was sent again to Chat Completions.',
	},
	chatApi: {
		named: /(use|in|with|through|via) (the )?\W?(responses (api|endpoint)|v1\/responses)/i,
		thisValueOnly: BESIDE_A_FEATURE,
		warning: 'the model needs the Responses API, so the request was sent again there.',
	},
	streamOptions: { named: /stream_?options|include_usage/i, warning: without('stream_options') },
	eagerToolInput: { named: /eager_input_streaming/i, warning: without('eager_input_streaming') },
	stream: {
		named: either(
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
		),
		thisValueOnly: BESIDE_A_FEATURE,
		warning: 'the server refuses to stream, so the request was sent again for a whole reply.',
	},
	strictTools: {
		named: either(/\bstrict\b|\bvalidated\b/, TOOL_SCHEMA),
		thisValueOnly: ALWAYS,
		warning:
			'the model cannot enforce these strict tools, so the request was sent again with ordinary ones. The arguments are still checked.',
	},
	toolSchemas: {
		named: TOOL_SCHEMA,
		thisValueOnly: ALWAYS,
		warning:
			"the model refuses these tools' schemas, so the request was sent again with plainer ones, and the rest in their descriptions.",
	},
	noReasoning: {
		named: NO_REASONING,
		warning:
			'the model demands reasoning on earlier tool calls, so the request was sent again with a blank one.',
	},
	noSignature: {
		named: NO_SIGNATURE,
		warning:
			"the model demands a signature on earlier tool calls, so the request was sent again with Google's stand-in.",
	},
	toolMessages: {
		named: either(
			NO_REASONING,
			NO_SIGNATURE,
			/(thinking|reasoning).{0,60}must be (passed|sent) back/,
			/expected .?thinking.{0,60}but found|must start with a thinking block/,
			// Bedrock, for a conversation that has calls but offers no tools.
			/toolConfig field must be defined|without .?tools=.? param/,
		),
		thisValueOnly: ALWAYS,
		warning:
			'the model refuses the earlier tool calls, so the request was sent again with them in words.',
	},
	userAfterResults: {
		named: either(
			/role .?user.? after role .?tool/,
			/roles must alternate|tool result blocks cannot be provided in the same turn/,
		),
		warning:
			"the model refuses a user's message straight after a tool's result, so the request was sent again with a short answer between them.",
	},
	systemRole: {
		named: either(
			/\b(system|developer)\W{0,2}[ _]?(role|message|prompt|instruction)?s?\W{1,2}((is|are) )?(not (supported|allowed|enabled|permitted)|unsupported)/,
			/(not|n't) (support|allow|accept) (the |a )?['"`]?(system|developer)/,
			/\brole\b.{0,30}['"`: ](system|developer)\b|(unknown|unrecogni[sz]ed).{0,30}system_?instruction/,
			// Chat templates that know two roles.
			/roles must alternate|only .?user.? and .?(assistant|model).? roles/,
		),
		warning:
			'the model has no system role, so the request was sent again with that text in the first turn.',
	},
	noThinking: {
		named: either(
			new RegExp(`${EFFORT}.{0,80}(support|value|invalid).{0,20}\\b(none|minimal|disabled)\\b`),
			new RegExp(
				`${EFFORT}.{0,20}\\b(none|minimal|disabled)\\W{1,3}(is )?(not |unsupported|invalid)`,
			),
			new RegExp(
				`${EFFORT}.{0,40}((must|should) be (one of )?\\W{0,2}low|cannot be (disabled|turned off))`,
			),
			/value\W{1,3}none\W{1,3}is not supported|only works in thinking mode|reasoning is mandatory/,
		),
		warning: 'the model must think, so the request was sent again with a low effort.',
	},
} satisfies Record<string, Rule>;

/** Hints: parameters that only tune the answer or its price, so that none is worth a failure. */
const HINTS = {
	cacheMarks: {
		named: /cache.?control|prompt.cach|cache.?(break)?point/i,
		warning: without('cache mark'),
	},
	topP: { named: /top.?p\b/i, warning: without('top_p') },
	seed: { named: /(\b|_)seed\b/i, warning: without('seed') },
	frequencyPenalty: {
		named: /frequency.?penalty|\bpenalt(y|ies)/i,
		warning: without('frequency_penalty'),
	},
	presencePenalty: {
		named: /presence.?penalty|\bpenalt(y|ies)/i,
		warning: without('presence_penalty'),
	},
	verbosity: { named: /verbosity/i, thisValueOnly: ALWAYS, warning: without('verbosity') },
	parallelToolCalls: { named: /parallel.tool/i, warning: without('parallel_tool_calls') },
	reasoningEffort: {
		named: /effort|budget.?tokens|\bthink(?!ing\W{0,2} ?blocks?)|\breasoning\b/i,
		thisValueOnly: ALWAYS,
		warning: without('reasoning effort'),
	},
} satisfies Record<string, Rule>;

export const isHint = (param: string): boolean => Object.hasOwn(HINTS, param);

export const REFUSALS: Record<OptionalParam, Rule> = {
	...EXPLICIT,
	resultFiles: {
		named: /\W\.output\b|\d\.output\b|function_call_output|tool.result|tool call should be/i,
		warning:
			"the server takes only text as a tool's result, so the request was sent again with the files after it.",
	},
	temperature: { named: /temperature/i, warning: without('temperature') },
	...HINTS,
	limitName: {
		named: /max_(completion_)?tokens/i,
		warning:
			'the server refuses our name for the output limit, so the request was sent again with the other (max_tokens, max_completion_tokens).',
	},
	jsonMode: {
		named: either(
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
		thisValueOnly: ALWAYS,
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
	/** Any effort above the lowest. It is given up when thinking leaves no room for the answer. */
	moreThinking: {
		warning:
			'thinking used up the output limit, so the request was sent again with the lowest reasoning effort.',
	},
	/** Stands for all the hints, when an error names nothing. */
	hints: {
		warning:
			'the server refused the request without naming a cause, so it was sent again without its cache marks, reasoning effort, top_p and the like.',
	},
};
