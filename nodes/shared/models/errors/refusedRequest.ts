/** How servers refuse each optional part of a request. */

import type { OptionalParam } from '../../protocols/protocol';
import { ALWAYS, either, type Rule } from './refusalRule';
import { TOOL_REFUSALS } from './refusedTools';
import { TUNING_REFUSALS } from './refusedTuning';

/** Not a file's stream, nor the media type `octet-stream`. */
const OUR_STREAM = /(?<![\w-]|(audio|video|image|input|file|data|byte|content|pdf) )stream/.source;

const STREAM_REFUSED = either(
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

const SYSTEM_ROLE_REFUSED = either(
	/\b(system|developer)\W{0,2}[ _]?(role|message|prompt|instruction)?s?\W{1,2}((is|are) )?(not (supported|allowed|enabled|permitted)|unsupported)/,
	/(not|n't) (support|allow|accept) (the |a )?['"`]?(system|developer)/,
	/\brole\b.{0,30}['"`: ](system|developer)\b|(unknown|unrecogni[sz]ed).{0,30}system_?instruction/,
	// Chat templates that know two roles.
	/roles must alternate|only .?user.? and .?(assistant|model).? roles/,
);

const BESIDE_A_FEATURE = /tool|function|response_?format|json|structured/i;

/** The parameters that we add and can do without. Of those refused explicitly, the first one wins. */
export const REFUSALS = {
	responsesApi: {
		named: either(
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
		thisValueOnly: BESIDE_A_FEATURE,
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
		thisValueOnly: BESIDE_A_FEATURE,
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
} satisfies Record<OptionalParam, Rule>;
