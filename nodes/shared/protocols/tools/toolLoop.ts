/** Other ways to tell the earlier steps of a tool loop, for servers that refuse the usual one. */

import { stringifyJson } from '../../base/longNumber';
import {
	callsIn,
	currentLoop,
	hasCalls,
	isResults,
	resultsIn,
	textMessage,
	textParts,
} from '../../chat/conversation';
import type { Message, Part, Prompt, ToolCallPart, ToolResultPart } from '../../chat/conversation';
import type { UnlessRefused } from '../protocol';
import type { ToolRules } from './toolRules';

const hasFiles = (message: Message): boolean =>
	isResults(message) && message.parts.some(({ type }) => type !== 'toolResult');

/** Whose calls the current loop holds. A server that refuses one kind may well take the others. */
function kindOfLoop(messages: Message[]): 'own' | 'foreign' | 'finished' | undefined {
	const steps = currentLoop(messages).filter(hasCalls);
	if (steps.length === 0) return messages.some(hasCalls) ? 'finished' : undefined;
	return steps.every(({ native }) => native) ? 'own' : 'foreign';
}

function resultInWords({ name, output, isError }: ToolResultPart, call?: ToolCallPart): string {
	const asked = `You called the tool "${name}" with ${stringifyJson(call?.input ?? {})}.`;
	return `${asked} ${isError ? 'It failed with' : 'It returned'} this data:\n${output}`;
}

/** Each call is told beside its result and not in the assistant's voice, which the model would imitate. */
function inWords(messages: Message[]): Message[] {
	const byId = new Map(callsIn(messages).map((call) => [call.id, call]));
	const told = (part: Part): Part[] => {
		if (part.type === 'toolResult') return textParts(resultInWords(part, byId.get(part.callId)));
		return part.type === 'toolCall' ? [] : [part];
	};
	return messages
		.map(({ role, parts }) => ({ role, parts: parts.flatMap(told) }))
		.filter(({ parts }) => parts.length > 0);
}

/** The results, and then their files as a message of the user. */
function withFilesApart(message: Message): Message[] {
	if (!hasFiles(message)) return [message];
	const results = resultsIn(message.parts);
	const texts = results.map(({ result, files }) =>
		files.length > 0 && !result.output ? { ...result, output: '(The file follows.)' } : result,
	);
	const labelled = results
		.filter(({ files }) => files.length > 0)
		.flatMap(({ result, files }) => [
			...textParts(`(Part of what the tool "${result.name}" returned:)`),
			...files,
		]);
	return [
		{ role: 'user', parts: texts },
		{ role: 'user', parts: labelled },
	];
}

function withAnswersAfterResults(
	messages: Message[],
	rules: ToolRules,
	unlessRefused: UnlessRefused,
): Message[] {
	const followsResults = ({ role }: Message, at: number) => {
		const before = messages[at - 1];
		return role === 'user' && before !== undefined && isResults(before);
	};
	if (!messages.some(followsResults)) return messages;
	if (!rules.needsAnswerAfterResults && unlessRefused('userAfterResults', true)) return messages;
	const answer = textMessage('assistant', 'I have the results.');
	return messages.flatMap((one, at) => (followsResults(one, at) ? [answer, one] : [one]));
}

export function fitToolLoop(
	{ messages, tools }: Pick<Prompt, 'messages' | 'tools'>,
	rules: ToolRules,
	unlessRefused: UnlessRefused,
): Message[] {
	const kind = kindOfLoop(messages);
	if (!kind) return messages;
	if (!unlessRefused('toolMessages', tools.length > 0 ? kind : 'no tools'))
		return inWords(messages);
	const keepsFiles =
		!messages.some(hasFiles) || (rules.takesFilesInResults && unlessRefused('resultFiles', true));
	const placed = keepsFiles ? messages : messages.flatMap(withFilesApart);
	return withAnswersAfterResults(placed, rules, unlessRefused);
}
