import { asArray, asObject, isDeeperThan, isObject, parseJson } from '../../base/json';
import { JsonMeter } from '../../base/jsonMeter';
import { quoted } from '../../base/text';
import { textParts } from '../../chat/conversation';
import type { Conversation, Part, ToolCallPart, ToolOutput } from '../../chat/conversation';
import { ConversationBuilder } from '../../chat/conversationBuilder';
import { Field, InputError, type Group } from '../../options/field';
import { LIMITS } from '../../options/limits';
import { parseArguments } from '../toolArguments';
import { cacheMarkOn } from './cacheMark';
import { readText } from './content';
import { readToolName } from './tools';

/** A caller's conversation. Where the builder would leave a part out, this refuses it by name. */
export class ConversationReader {
	private readonly builder = new ConversationBuilder();
	private readonly meter = new JsonMeter();
	/** Where the latest tool calls stand in the request. */
	private callsField?: Field;

	/** Vendors have one place for system text, so what comes after a turn either joins it or stays. */
	constructor(private readonly lateSystemText: 'stays' | 'movesUp' = 'stays') {}

	addSystem(text: string): void {
		const stays = this.lateSystemText === 'stays' && this.builder.hasMessages && text.trim() !== '';
		if (stays) this.builder.addMessage('user', textParts(`<system>\n${text}\n</system>`));
		else this.builder.addSystem(text);
	}

	/** System text, or a list of text blocks with their cache marks. */
	addSystemContent(content: Field): void {
		for (const block of Array.isArray(content.value) ? content.value : [undefined]) {
			this.addSystem(readText(block === undefined ? content : new Field(content.name, [block])));
			this.markLike(block);
		}
	}

	/** If this block has a cache mark, so does the part that was added last. */
	markLike(block: unknown): void {
		const mark = cacheMarkOn(block);
		if (mark) this.builder.mark(mark);
	}

	addQuestion(parts: Part[]): void {
		if (parts.length > 0) this.refuseUnanswered();
		this.builder.addMessage('user', parts);
	}

	addAnswer(text: string, calls: ToolCallPart[], callsField: Field): void {
		if (text.trim() === '' && calls.length === 0) return;
		this.refuseUnanswered();
		const ids = new Set<string>();
		for (const { id } of calls) {
			if (ids.has(id)) callsField.fail(`has the id ${quoted([id])} twice`);
			ids.add(id);
		}
		this.callsField = callsField;
		this.builder.addAnswer(text, calls);
	}

	addResult(idField: Field, output: ToolOutput): void {
		const id = idField.text() ?? idField.fail('is missing');
		if (this.builder.addResult(id, output)) return;
		idField.fail(`is ${quoted([id])}, but the assistant's turn before it has no such open call`);
	}

	/** `call` holds the name. */
	readCall(id: Field, call: Group, written: Field): ToolCallPart {
		const { meter } = this;
		const input = parseArguments(written.value, (text) => parseJson(text, meter));
		if (meter.overLimit) written.fail(`is over the limit of ${meter.overLimit}`);
		if (!input) return written.fail('must be a JSON object, or its text');
		written.refuseHuge(input);
		if (isDeeperThan(LIMITS.argumentLevels, input)) {
			written.fail(`is over the limit of ${LIMITS.argumentLevels} levels`);
		}
		const name = readToolName(call);
		return { type: 'toolCall', id: id.text() ?? id.fail('is missing'), name, input };
	}

	finish(): Conversation {
		this.refuseUnanswered();
		return this.builder.finish();
	}

	private refuseUnanswered(): void {
		const id = this.builder.unansweredId;
		if (id === undefined) return;
		this.callsField?.fail(`has the call ${quoted([id])}, but no result of a tool answers it`);
	}
}

function partsIn(message: unknown): number {
	const { content, tool_calls: calls, role } = asObject(message);
	return asArray(calls).length + (role === 'tool' ? 0 : asArray(content).length);
}

/** The entries of a list of messages that is within the limits. */
export function messagesIn(field: Field): Group[] {
	const messages = field.json() ?? [];
	if (!Array.isArray(messages)) return field.fail('must be a list of { role, content }');
	const total = () => messages.reduce((sum: number, one) => sum + partsIn(one), messages.length);
	if (messages.length > LIMITS.messages || total() > LIMITS.messages) {
		field.fail(`is over the limit of ${LIMITS.messages} turns and parts`);
	}
	field.refuseHuge(messages);

	return messages.map((value: unknown, index) => {
		const message = new Field(`${field.name}[${index}]`, value);
		if (!isObject(value)) message.fail('must be an object with a role and content');
		return message.group();
	});
}

export function refuseWrongEnding({ messages }: Conversation): void {
	if (messages.at(-1)?.role === 'user') return;
	throw new InputError(
		'"messages" must end with a turn of the user: current models refuse any other.',
	);
}
