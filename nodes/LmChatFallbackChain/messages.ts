import { asObject, asObjects, asString, parseJson } from '../shared/base/json';
import { paragraphs, textOf, textParts } from '../shared/chat/conversation';
import type {
	Attachment,
	Conversation,
	Part,
	ToolCallPart,
	ToolOutput,
} from '../shared/chat/conversation';
import { ConversationBuilder } from '../shared/chat/conversationBuilder';
import type { Reply } from '../shared/chat/model';
import { recallReply } from '../shared/chat/toolReplies';
import { outputInText } from '../shared/protocols/inbound/toolOutput';
import type { AgentContent, AgentMessage } from './sdk';

type Of<Type> = Extract<AgentContent, { type: Type }>;

const DATA_URL = /^data:([^;,]+)[^,]*,/;

function fileParts({ mediaType, data, providerMetadata = {} }: Of<'file'>): Attachment[] {
	const url = asString(providerMetadata.url);
	const content = typeof data === 'object' ? Buffer.from(data).toString('base64') : (data ?? url);
	const [prefix = '', typeInUrl] = DATA_URL.exec(content) ?? [];
	if (data === undefined && !prefix) return url ? [{ type: 'imageUrl', url }] : [];
	return [
		{
			type: 'file',
			mediaType: typeInUrl ?? mediaType ?? 'application/pdf',
			base64: content.slice(prefix.length),
			name: asString(providerMetadata.filename) || undefined,
		},
	];
}

const plainParts = ({ content }: AgentMessage): Part[] =>
	content.flatMap((part): Part[] => {
		if (part.type === 'text') return textParts(part.text);
		return part.type === 'file' ? fileParts(part) : [];
	});

const isResult = (part: AgentContent): part is Of<'tool-result'> => part.type === 'tool-result';

function outputOf({ result }: Of<'tool-result'>): ToolOutput {
	if (typeof result === 'string') return outputInText(result);
	const blocks = asObjects(result);
	const output = paragraphs(blocks.map((block) => asString(block.text)));
	const files = blocks.flatMap((block) =>
		block.type === 'file' ? fileParts(block as Of<'file'>) : [],
	);
	return output || files.length > 0
		? { output, files }
		: outputInText(JSON.stringify(result) ?? '');
}

/** What the agent kept of an answer, without the `id` that it adds to the arguments. */
function answerIn(message: AgentMessage): Reply {
	const calls = message.content.filter((part) => part.type === 'tool-call');
	const toolCalls = calls.map(({ toolCallId: id = '', toolName: name, input }): ToolCallPart => {
		const given = Object.entries(asObject(parseJson(input)));
		const own = given.filter(([key, value]) => key !== 'id' || value !== id);
		return { type: 'toolCall', id, name, input: Object.fromEntries(own) };
	});
	return { text: textOf(plainParts(message)), toolCalls };
}

/**
 * The agent splits an answer's parallel calls into messages of their own. This gives the whole answer
 * for the first of them, if we remember it and all its results are there, and nothing for the others.
 */
function answerRestorer(history: AgentMessage[]): (message: AgentMessage) => Reply | undefined {
	const results = history.flatMap(({ content }) => content.filter(isResult));
	const answered = new Set(results.map(({ toolCallId }) => toolCallId));
	const restored = new Set<string>();

	return (message) => {
		const kept = answerIn(message);
		const id = kept.toolCalls[0]?.id ?? '';
		if (restored.delete(id)) return undefined;
		const remembered = recallReply(id);
		if (!remembered?.toolCalls.every((call) => answered.has(call.id))) return kept;
		for (const call of remembered.toolCalls) restored.add(call.id);
		for (const call of kept.toolCalls) restored.delete(call.id);
		return remembered;
	};
}

export function fromAgent(history: AgentMessage[]): Conversation {
	const builder = new ConversationBuilder();
	const restore = answerRestorer(history);
	for (const message of history) {
		if (message.role === 'system') builder.addSystem(textOf(plainParts(message)));
		if (message.role === 'user') builder.addMessage('user', plainParts(message));
		const answer = message.role === 'assistant' ? restore(message) : undefined;
		if (answer) builder.addAnswer(answer.text, answer.toolCalls);
		for (const part of message.content.filter(isResult)) {
			builder.addResult(part.toolCallId, { ...outputOf(part), isError: part.isError });
		}
	}
	return builder.finish();
}

export const toAgent = (text: string, toolCalls: ToolCallPart[]): AgentMessage => ({
	role: 'assistant',
	content: [
		...textParts(text),
		...toolCalls.map(({ id, name, input }): AgentContent => {
			return { type: 'tool-call', toolCallId: id, toolName: name, input: JSON.stringify(input) };
		}),
	],
});
