import { parseJson } from '../base/json';

const LEADING_TAG = /^(?:<(think|thinking|thought)>|\[(THINK)\])/i;
const CLOSING_TAG = '</think>';
/** The tag between quotes, or in the middle of a sentence. */
const TAG_IN_A_SENTENCE = /^(["'`])<\/think>\1|^ <\/think>( \p{Ll}|[.,])/u;
/** Where the answer starts when a server leaks gpt-oss's channels. */
const FINAL_CHANNEL = '<|channel|>final<|message|>';

function afterLeadingBlocks(text: string): string {
	let rest = text;
	for (let tag = LEADING_TAG.exec(rest); tag; tag = LEADING_TAG.exec(rest)) {
		const closing = tag[1] ? `</${tag[1]}>` : `[/${tag[2]}]`;
		const end = rest.indexOf(closing);
		// Reasoning that never ends leaves no answer.
		rest = end === -1 ? '' : rest.slice(end + closing.length).trimStart();
	}
	return rest;
}

/** Whether the closing tag at `at` is what the answer is about, and not the end of any reasoning. */
function isTopic(text: string, at: number): boolean {
	const before = text.slice(0, at);
	const isInCode = before.split('```').length % 2 === 0 && text.includes('```', at);
	return (
		isInCode ||
		before.includes('<think>') ||
		TAG_IN_A_SENTENCE.test(before.slice(-1) + text.slice(at, at + CLOSING_TAG.length + 2)) ||
		parseJson(text) !== undefined
	);
}

/** Removes the reasoning that self-hosted models leave in the text of their answer. */
export function withoutReasoning(reply: string): string {
	const text = reply.trim();
	if (LEADING_TAG.test(text)) return afterLeadingBlocks(text);
	if (text.startsWith('<|channel|>')) {
		return (text.split(FINAL_CHANNEL)[1] ?? '').replace(/<\|(end|return)\|>$/, '').trim();
	}

	// Some chat templates put the opening tag in the prompt.
	const at = text.indexOf(CLOSING_TAG);
	return at === -1 || isTopic(text, at) ? text : text.slice(at + CLOSING_TAG.length).trimStart();
}
