import { parseJson } from '../engine/json';

const LEADING_TAG = /^(?:<(think|thinking|thought)>|\[(THINK)\])/i;
/** Some chat templates put the opening tag in the prompt. In quotes, or called a tag, it is a topic. */
const LONE_CLOSING_TAG = /(?<![`"'])<\/think>(?![`"']| (?:tag|token|marker))/;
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

/** Removes the reasoning that self-hosted models leave in the text of their answer. */
export function withoutReasoning(reply: string): string {
	const text = reply.trim();
	if (LEADING_TAG.test(text)) return afterLeadingBlocks(text);
	if (text.startsWith('<|channel|>')) {
		return (text.split(FINAL_CHANNEL)[1] ?? '').replace(/<\|(end|return)\|>$/, '').trim();
	}

	const closing = LONE_CLOSING_TAG.exec(text);
	if (!closing) return text;
	const isTopic =
		text.lastIndexOf('<think>', closing.index) !== -1 || parseJson(text) !== undefined;
	return isTopic ? text : text.slice(closing.index + closing[0].length).trimStart();
}
