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
import { usualMediaType } from '../shared/chat/media';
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
			mediaType: usualMediaType(typeInUrl ?? mediaType ?? 'application/pdf'),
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

/** The agent adds the key `id` to a call's arguments and may drop others, so a call that we remember is taken from memory. */
function callOf({ toolCallId: id = '', toolName: name, input }: Of<'tool-call'>): ToolCallPart {
	const remembered = recallReply(id)?.toolCalls.find((call) => call.id === id);
	if (remembered) return remembered;
	const given = Object.entries(asObject(parseJson(input)));
	const own = given.filter(([key, value]) => key !== 'id' || value !== id);
	return { type: 'toolCall', id, name, input: Object.fromEntries(own) };
}

/** The agent also replaces the text beside the calls. An answer whose results are all there gets it back. */
function addAnswer(message: AgentMessage, answered: Set<string>, to: ConversationBuilder): void {
	const calls = message.content.filter((part) => part.type === 'tool-call').map(callOf);
	const remembered = recallReply(calls[0]?.id ?? '');
	const isWhole = remembered?.toolCalls.every(({ id }) => answered.has(id));
	to.addAnswer(remembered && isWhole ? remembered.text : textOf(plainParts(message)), calls);
}

export function fromAgent(history: AgentMessage[]): Conversation {
	const builder = new ConversationBuilder();
	const results = history.flatMap(({ content }) => content.filter(isResult));
	const answered = new Set(results.map(({ toolCallId }) => toolCallId));

	for (const message of history) {
		if (message.role === 'system') builder.addSystem(textOf(plainParts(message)));
		if (message.role === 'user') builder.addMessage('user', plainParts(message));
		if (message.role === 'assistant') addAnswer(message, answered, builder);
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
