import { asObject, asObjects, asString, parseJson } from '../shared/base/json';
import {
	paragraphs,
	textOf,
	type Message,
	type Part,
	type TextPart,
	type ToolCallPart,
	type ToolResultPart,
} from '../shared/chat/conversation';
import type { Reply } from '../shared/chat/model';
import { recallTurn } from '../shared/chat/turns';
import type { AgentContent, AgentMessage } from './sdk';

type Of<Type> = Extract<AgentContent, { type: Type }>;

const DATA_URL = /^data:([^;,]+)[^,]*,/;

const textParts = (text: string): TextPart[] => (text.trim() ? [{ type: 'text', text }] : []);

function fileParts({ mediaType, data, providerMetadata = {} }: Of<'file'>): Part[] {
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
	content.flatMap((part) => {
		if (part.type === 'text') return textParts(part.text);
		return part.type === 'file' ? fileParts(part) : [];
	});

function outputOf({ result }: Of<'tool-result'>): string {
	const texts = paragraphs(asObjects(result).map((block) => asString(block.text)));
	return typeof result === 'string' ? result : texts || (JSON.stringify(result) ?? '');
}

/** A turn that we do not remember, from what the agent kept of it. */
function rebuildTurn(message: AgentMessage): Reply {
	const calls = message.content.filter((part) => part.type === 'tool-call');
	const toolCalls = calls.map(({ toolCallId: id = '', toolName: name, input }): ToolCallPart => {
		const given = Object.entries(asObject(parseJson(input)));
		const own = given.filter(([key, value]) => key !== 'id' || value !== id);
		return { type: 'toolCall', id, name, input: Object.fromEntries(own) };
	});
	return { text: textOf(plainParts(message)), toolCalls };
}

/** Pairs each call with its result. Vendors refuse a call or a result that stands alone. */
class ToolHistory {
	private readonly unclaimed = new Map<string, Array<Of<'tool-result'>>>();
	private readonly usedIds = new Set<string>();

	constructor(messages: AgentMessage[]) {
		for (const part of messages.flatMap(({ content }) => content)) {
			if (part.type !== 'tool-result') continue;
			this.unclaimed.set(part.toolCallId, [...(this.unclaimed.get(part.toolCallId) ?? []), part]);
		}
	}

	/** An assistant's turn and then its results. Nothing, if an earlier message took all its calls. */
	exchange(message: AgentMessage): Message[] {
		const rebuilt = rebuildTurn(message);
		const remembered = recallTurn(rebuilt.toolCalls[0]?.id ?? '');
		const isWhole = remembered?.toolCalls.every(({ id }) => this.unclaimed.get(id)?.length);
		const { text, toolCalls, native } = remembered && isWhole ? remembered : rebuilt;

		const pairs = toolCalls.flatMap((call) => this.claim(call));
		if (toolCalls.length > 0 && pairs.length === 0) return [];
		return [
			{ role: 'assistant', parts: [...textParts(text), ...pairs.map(({ call }) => call)], native },
			{ role: 'user', parts: pairs.map(({ result }) => result) },
		];
	}

	private claim(call: ToolCallPart): Array<{ call: ToolCallPart; result: ToolResultPart }> {
		const found = this.unclaimed.get(call.id)?.shift();
		if (!found) return [];
		// A memory filled by another model may hold the same id in every turn.
		const id = this.usedIds.has(call.id) ? `${call.id} ${this.usedIds.size}` : call.id;
		this.usedIds.add(id);
		const outcome = { output: outputOf(found), isError: found.isError ?? false };
		return [
			{
				call: { ...call, id },
				result: { type: 'toolResult', callId: id, name: call.name, ...outcome },
			},
		];
	}
}

export function fromAgent(history: AgentMessage[]): { system: string; messages: Message[] } {
	const tools = new ToolHistory(history);
	const messages = history
		.flatMap((message): Message[] => {
			if (message.role === 'user') return [{ role: 'user', parts: plainParts(message) }];
			return message.role === 'assistant' ? tools.exchange(message) : [];
		})
		.filter(({ parts }) => parts.length > 0);

	// Reasoning is tied to all that came before it, and a memory's window moves. Only this loop needs it.
	const loopStart = messages.findLastIndex(
		({ role, parts }) => role === 'user' && parts[0]?.type !== 'toolResult',
	);
	return {
		system: textOf(history.filter(({ role }) => role === 'system').flatMap(plainParts)),
		messages: messages.map((one, index) =>
			index > loopStart ? one : { role: one.role, parts: one.parts },
		),
	};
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
