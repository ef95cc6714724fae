import { isDeepStrictEqual } from 'node:util';
import { withDigitStrings } from '../base/longNumber';
import { hasCalls, partsOf, textOf, textParts } from './conversation';
import type { CacheMark, Conversation, Message, Part } from './conversation';
import type { TextPart, ToolCallPart, ToolOutput } from './conversation';
import type { Reply } from './model';
import { recallReply } from './toolReplies';

/** A message, and the results of its tool calls. */
interface Entry {
	message: Message;
	results: Part[];
	/** The reply that we remember, if the message's calls are unchanged calls of it. */
	source?: Reply;
}

/**
 * The call as the model wrote it, unless it has been changed. n8n's agent adds its id as an argument,
 * and an item has a long number as a string.
 */
function originalOf(call: ToolCallPart, source?: Reply): ToolCallPart | undefined {
	const original = source?.toolCalls.find(({ id, name }) => id === call.id && name === call.name);
	if (!original) return undefined;
	const [given, written] = withDigitStrings([call.input, original.input]);
	const forms = [written, { id: call.id, ...written }];
	return forms.some((form) => isDeepStrictEqual(given, form)) ? original : undefined;
}

function entryFor(text: string, calls: ToolCallPart[]): Entry {
	const source = recallReply(calls[0]?.id ?? '');
	const originals = calls.flatMap((call) => originalOf(call, source) ?? []);
	const isKnown = originals.length === calls.length;
	const parts = [...textParts(text), ...(isKnown ? originals : calls)];
	return { message: { role: 'assistant', parts }, results: [], ...(isKnown && { source }) };
}

/** n8n's agent splits a reply's parallel calls into messages of their own. This joins them again. */
function rejoined(entries: Entry[]): Entry[] {
	const joined: Entry[] = [];
	for (const entry of entries) {
		const last = joined.at(-1);
		if (entry.source && entry.source === last?.source) {
			last.message.parts.push(...partsOf('toolCall', entry.message.parts));
			last.results.push(...entry.results);
		} else {
			joined.push(entry);
		}
	}
	return joined;
}

/** A message gets its vendor's signatures back if it has all the calls that were signed, which go in their order. */
function withSignatures(entry: Entry): Entry {
	const { message, source } = entry;
	const calls = source && partsOf('toolCall', message.parts);
	if (!calls || calls.length !== source.toolCalls.length) return entry;
	const byId = new Map(calls.map((call) => [call.id, call]));
	const inOrder = source.toolCalls.map((call) => byId.get(call.id) ?? call);
	const parts = [...partsOf('text', message.parts), ...inOrder];
	return { ...entry, message: { ...message, parts, native: source.native } };
}

/** Vendors refuse a call without a result, and a signature for a message that has lost a call. */
function paired({ message, results }: Entry): Message[] {
	if (!hasCalls(message)) return [message];
	const answered = new Set(partsOf('toolResult', results).map(({ callId }) => callId));
	const parts = message.parts.filter((part) => part.type !== 'toolCall' || answered.has(part.id));
	const isWhole = parts.length === message.parts.length;
	if (results.length === 0) return [];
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

	get hasMessages(): boolean {
		return this.entries.length > 0;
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
		const entry = entryFor(text, calls);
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
		const messages = rejoined(this.entries).map(withSignatures).flatMap(paired);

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
