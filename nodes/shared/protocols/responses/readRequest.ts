/** Reads a caller's request in the shape of the Responses API. */

import { asArray } from '../../base/json';
import { paragraphs, textParts } from '../../chat/conversation';
import type { Conversation, ToolCallPart } from '../../chat/conversation';
import type { Field, Group } from '../../options/field';
import { readText } from '../inbound/content';
import { ConversationReader, messagesIn } from '../inbound/conversation';
import { readCommonFields } from '../inbound/fields';
import { readFormat } from '../inbound/format';
import { readParts } from '../inbound/parts';
import { readToolOutput } from '../inbound/toolOutput';
import type { Recall, ServedRequest } from '../server';
import { PARAM_NAMES } from './request';

/** Before an answer's id, it makes the id of that answer's message. */
export const MESSAGE_PREFIX = 'msg_';

const ITEM_TYPES = [
	'message',
	'function_call',
	'function_call_output',
	'item_reference',
	'reasoning',
] as const;

/** The API lists an answer's text and each of its calls as an item, so this gathers them again. */
class ItemReader {
	private texts: string[] = [];
	private calls: ToolCallPart[] = [];

	constructor(
		private readonly into: ConversationReader,
		private readonly input: Field,
		private readonly recall: Recall,
	) {}

	add(item: Group): void {
		const isBareId = item.has('id') && !item.has('role');
		switch (item.field('type').oneOf(ITEM_TYPES) ?? (isBareId ? 'item_reference' : 'message')) {
			case 'message':
				return this.addMessage(item);
			case 'item_reference':
				return this.addReference(item.field('id'));
			case 'function_call':
				this.calls.push(this.into.readCall(item.field('call_id'), item, item.field('arguments')));
				return;
			case 'function_call_output':
				return this.addResult(item);
			// Only the account that it was written for can read it.
			case 'reasoning':
				return;
		}
	}

	endAnswer(): void {
		this.into.addAnswer(paragraphs(this.texts), this.calls, this.input);
		this.texts = [];
		this.calls = [];
	}

	private addMessage(item: Group): void {
		const roleField = item.field('role');
		const role = roleField.oneOf(['user', 'assistant', 'system', 'developer']);
		const content = item.field('content');
		if (!role) roleField.fail('is missing');
		if (role === 'assistant') return void this.texts.push(readText(content));
		if (!content.isGiven) content.fail('is missing');
		this.endAnswer();
		if (role === 'user') this.into.addQuestion(readParts(content));
		else this.into.addSystemContent(content);
	}

	private addResult(item: Group): void {
		const output = item.field('output');
		this.endAnswer();
		this.into.addResult(item.field('call_id'), readToolOutput(output));
		this.into.markLike(asArray(output.value).at(-1));
	}

	private addReference(field: Field): void {
		const id = field.label() ?? field.fail('is missing');
		const text = this.recall(id.slice(MESSAGE_PREFIX.length));
		if (text !== undefined) return void this.texts.push(text);
		field.fail(
			'refers to an answer that the endpoint does not have. Send "store": false, so that your client sends the text itself',
		);
	}
}

function readConversation(request: Group, recall: Recall): Conversation {
	const reader = new ConversationReader();
	reader.addSystemContent(request.fieldInAnyCase('instructions'));
	const input = request.fieldInAnyCase('input');
	if (typeof input.value === 'string') {
		reader.addQuestion(textParts(input.value));
	} else {
		if (!input.isGiven && !request.has('instructions')) input.fail('is missing');
		const items = new ItemReader(reader, input, recall);
		for (const item of messagesIn(input)) items.add(item);
		items.endAnswer();
	}
	return reader.finish();
}

export function readRequest(request: Group, recall: Recall): ServedRequest {
	const field = (name: string) => request.fieldInAnyCase(name);
	return {
		...readConversation(request, recall),
		...readCommonFields(request, PARAM_NAMES),
		format: readFormat(field('text').group().field('format')),
		stream: field('stream').boolean() ?? false,
		isStored: field('store').boolean() ?? true,
	};
}
