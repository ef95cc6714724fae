import { anyOf } from '../../base/text';
import { asObject, parseJson } from '../../base/json';
import { searchableText, type Prompt, type Tool } from '../../chat/conversation';
import type { Failure } from '../../chat/failures';
import { findOutsideCode, TOOL_CALL_TOKENS } from './markup';

/** A call starts a line or follows a sentence, and goes on with a tag, JSON or a function's name. */
const CALL = new RegExp(
	String.raw`(?<=^|\n[ \t]{0,8}|[.!?。！？…] ?|\S)${anyOf(TOOL_CALL_TOKENS)}(?=\s{0,40}(?:[<{[]|[\w.:-]{1,100}(?:\s{0,8}[({<[>]| name=)))`,
);
/** The model stops after a call. An answer that explains one goes on in prose. */
const CALL_END = /[>}\])]/;

const UNPARSED: Failure = {
	reason: 'bad_response',
	message:
		'The model wrote a tool call as text. If it was given tools, turn on the tool call parser of its server, or pick another model.',
	// The row may answer every other prompt well.
	countsAs: 'success',
};

const FENCE = /^```json|```$/g;
/** How a call in bare JSON starts. */
export const BARE_CALL_STARTS = ['{', '[{', '```json'];

/** Llama and Qwen write a call as bare JSON, which only the name of a tool in the request gives away. */
function isBareCall(text: string, tools: Tool[]): boolean {
	const call = asObject([parseJson(text.replace(FENCE, ''))].flat()[0]);
	const { name, arguments: input, parameters } = asObject(call.function ?? call);
	return Boolean(input ?? parameters) && tools.some((tool) => tool.name === name);
}

/** Fails an answer that is a tool call which the server did not parse, and so nobody will run. */
export function toolCallInText(text: string, prompt: Prompt): Failure | undefined {
	const hasTools = prompt.tools.length > 0;
	if (hasTools && isBareCall(text, prompt.tools)) return UNPARSED;
	const [token] = CALL_END.test(text.slice(-1)) ? findOutsideCode(text, CALL) : [];
	if (!token || parseJson(text) !== undefined) return undefined;
	// A prompt that spells the token out, with no tools beside it, wants the call as text.
	return hasTools || !searchableText(prompt).includes(token[0]) ? UNPARSED : undefined;
}
