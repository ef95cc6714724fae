import { isDeepStrictEqual } from 'node:util';
import { isQuestion, partsOf, textOf, textParts } from './conversation';
import type { CacheMark, Conversation, Message, Part } from './conversation';
import type { TextPart, ToolCallPart, ToolOutput } from './conversation';
import { recallReply } from './toolReplies';

/** A message, and the results of its tool calls. */
interface Entry {
	message: Message;
	results: Part[];
}

const essence = (calls: ToolCallPart[]) => calls.map(({ id, name, input }) => [id, name, input]);

/** The message as its vendor signed it, if we remember it and its calls are unchanged. */
function withSignatures(text: string, calls: ToolCallPart[]): Message {
	const remembered = recallReply(calls[0]?.id ?? '');
	const isSame = remembered && isDeepStrictEqual(essence(remembered.toolCalls), essence(calls));
	const { toolCalls, native } = isSame ? remembered : { toolCalls: calls, native: undefined };
	return { role: 'assistant', parts: [...textParts(text), ...toolCalls], native };
}

/** Vendors refuse a call without a result, and a signature for a message that has lost a call. */
function paired({ message, results }: Entry): Message[] {
	const answered = new Set(partsOf('toolResult', results).map(({ callId }) => callId));
	const parts = message.parts.filter((part) => part.type !== 'toolCall' || answered.has(part.id));
	const isWhole = parts.length === message.parts.length;
	if (results.length === 0) return isWhole ? [message] : [];
	return [isWhole ? message : { role: message.role, parts }, { role: 'user', parts: results }];
}

/**
 * Builds a conversation that every vendor accepts: no message is empty, every call has an id of its
 * own, and its result follows it. The JSON request, the endpoint and the agent all use it.
 */
export class ConversationBuilder {
	private readonly system: TextPart[] = [];
	/** The list that ends in the part that was added last. */
	private latest: Part[] = [];
	private readonly entries: Entry[] = [];
	private readonly usedIds = new Set<string>();
	/** The calls that still lack a result, by the ids that they came with. */
	private readonly open = new Map<string, { entry: Entry; calls: ToolCallPart[] }>();

	/** The id of a call that has no result yet. */
	get unansweredId(): string | undefined {
		return this.open.keys().next().value;
	}

	addSystem(text: string): void {
		this.system.push(...textParts(text));
		this.latest = this.system;
	}

	addMessage(role: Message['role'], parts: Part[]): void {
		if (parts.length === 0) return;
		this.entries.push({ message: { role, parts }, results: [] });
		this.latest = parts;
	}

	/** An assistant's message, with any tool calls. */
	addAnswer(text: string, written: ToolCallPart[]): void {
		if (written.length === 0) return this.addMessage('assistant', textParts(text));
		const calls = written.map((call) => ({ ...call, id: this.uniqueId(call.id) }));
		const entry = { message: withSignatures(text, calls), results: [] };
		this.entries.push(entry);
		this.latest = entry.message.parts;
		for (const { id } of written) this.open.set(id, { entry, calls: [] });
		calls.forEach((call, at) => this.open.get(written[at]?.id ?? '')?.calls.push(call));
	}

	/** Returns false, and adds nothing, if no call with this id lacks a result. */
	addResult(id: string, { output, files = [], isError = false }: ToolOutput): boolean {
		const waiting = this.open.get(id);
		const call = waiting?.calls.shift();
		if (!waiting || !call) return false;
		if (waiting.calls.length === 0) this.open.delete(id);
		const { results } = waiting.entry;
		results.push({ type: 'toolResult', callId: call.id, name: call.name, output, isError });
		for (const file of files) results.push(file);
		this.latest = results;
		return true;
	}

	/** Marks the part that was added last. */
	mark(cacheMark: CacheMark): void {
		const part = this.latest.pop();
		if (part) this.latest.push({ ...part, cacheMark });
	}

	/** A call that never got its result is left out. */
	finish(): Conversation {
		const messages = this.entries.flatMap(paired);
		// Signed reasoning is tied to all that came before it, which may have been trimmed since.
		// Only the current tool loop needs it.
		const loopStart = messages.findLastIndex(isQuestion);
		for (const message of messages.slice(0, loopStart + 1)) message.native &&= undefined;
		const markedSystem = this.system.filter(({ cacheMark }) => cacheMark);
		return {
			system: textOf(this.system),
			messages,
			...(markedSystem.length > 0 && { markedSystem }),
		};
	}

	/** A history that another model wrote may use the same id for every call. */
	private uniqueId(written: string): string {
		const id = this.usedIds.has(written) ? `${written} ${this.usedIds.size}` : written;
		this.usedIds.add(id);
		return id;
	}
}
