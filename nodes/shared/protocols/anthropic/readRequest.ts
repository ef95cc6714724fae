/** Reads a caller's request in the shape of Anthropic's Messages API. */

import { asString } from '../../base/json';
import { paragraphs, textOf, textParts } from '../../chat/conversation';
import type { Attachment, Conversation, Part, TextPart, ToolOutput } from '../../chat/conversation';
import type { Effort } from '../../chat/params';
import { Field, type Group } from '../../options/field';
import { cacheMarkOn, markedLike } from '../inbound/cacheMark';
import { readDataUrl, readImage, readText } from '../inbound/content';
import { ConversationReader, messagesIn } from '../inbound/conversation';
import { readCommonFields } from '../inbound/fields';
import { readFormat } from '../inbound/format';
import { partsOfContent, readTextPart, refuseFileElsewhere } from '../inbound/parts';
import type { ServedRequest } from '../server';
import { PARAM_NAMES } from './request';

const isOfType = (block: Group, type: string): boolean => block.field('type').value === type;

function readBase64(source: Group) {
	const data = source.field('data');
	const mediaType = asString(source.field('media_type').value);
	return readDataUrl(new Field(data.name, `data:${mediaType};base64,${data.text() ?? ''}`));
}

/** A document that is text goes as text, under its title, which every row takes. */
function readDocument(block: Group, source: Group): Array<TextPart | Attachment> {
	refuseFileElsewhere(source.field('url'));
	const title = block.field('title').text();
	const context = block.field('context').text();
	if (source.field('type').oneOf(['base64', 'text', 'content']) === 'base64') {
		return [...textParts(context), { ...readBase64(source), name: title }];
	}
	return textParts(paragraphs([title, context, readText(source.field('data', 'content'))]));
}

function readBlock(block: Group): Array<TextPart | Attachment> {
	const type = block.field('type').oneOf(['text', 'image', 'document', 'search_result']);
	if (type === 'search_result') {
		const heading = ['title', 'source'].map((key) => block.field(key).text());
		return textParts(paragraphs([...heading, readText(block.field('content'))]));
	}
	if (type !== 'image' && type !== 'document') return readTextPart(block);

	const source = block.field('source').group();
	refuseFileElsewhere(source.field('file_id'));
	if (type === 'document') return readDocument(block, source);
	return [isOfType(source, 'url') ? readImage(source.field('url')) : readBase64(source)];
}

function readResult(block: Group): ToolOutput {
	const parts = partsOfContent(block.field('content')).flatMap(readBlock);
	return {
		output: textOf(parts),
		files: parts.filter((part) => part.type !== 'text'),
		isError: block.field('is_error').boolean(),
	};
}

function addQuestion(content: Field, into: ConversationReader): void {
	const parts: Part[] = [];
	for (const block of partsOfContent(content)) {
		if (isOfType(block, 'tool_result')) {
			into.addResult(block.field('tool_use_id'), readResult(block));
			into.markLike(block.values);
		} else {
			parts.push(...markedLike(block.values, readBlock(block)));
		}
	}
	into.addQuestion(parts);
}

/** Thinking is left out, since its signature holds only for the account that it was written for. */
function addAnswer(content: Field, into: ConversationReader): void {
	const blocks = partsOfContent(content);
	for (const block of blocks) {
		block.field('type').oneOf(['text', 'tool_use', 'thinking', 'redacted_thinking']);
	}
	const calls = blocks
		.filter((block) => isOfType(block, 'tool_use'))
		.map((block) => into.readCall(block.field('id'), block, block.field('input')));
	into.addAnswer(paragraphs(blocks.map((block) => block.field('text').text())), calls, content);
	into.markLike(blocks.findLast(({ values }) => cacheMarkOn(values))?.values);
}

function readConversation(request: Group): Conversation {
	const reader = new ConversationReader();
	reader.addSystemContent(request.fieldInAnyCase('system'));
	const messages = request.fieldInAnyCase('messages');
	if (messages.isBlank) messages.fail('is missing');
	for (const message of messagesIn(messages)) {
		const roleField = message.field('role');
		const role = roleField.oneOf(['user', 'assistant', 'system']) ?? roleField.fail('is missing');
		const content = message.field('content');
		if (!content.isGiven) content.fail('is missing');
		if (role === 'system') reader.addSystemContent(content);
		else if (role === 'user') addQuestion(content, reader);
		else addAnswer(content, reader);
	}
	reader.markLike({ cache_control: request.field('cache_control').value });
	return reader.finish();
}

/** `effort` is that of `output_config`, which says more than a budget does. */
function effortOf(thinking: Group, effort?: Effort): Effort | undefined {
	const type = thinking.field('type').label();
	if (type === 'disabled') return 'none';
	if (effort || !type) return effort;
	const budget = thinking.field('budget_tokens').number({ min: 0 }) ?? Infinity;
	return budget < 4096 ? 'low' : budget < 16_384 ? 'medium' : 'high';
}

export function readRequest(request: Group): ServedRequest {
	const field = (name: string) => request.fieldInAnyCase(name);
	const { params, ...common } = readCommonFields(request, PARAM_NAMES);
	const reasoningEffort = effortOf(field('thinking').group(), params?.reasoningEffort);
	const format = field('output_config').group().field('format');
	const isOneCall = field('tool_choice').group().field('disable_parallel_tool_use').boolean();
	return {
		...readConversation(request),
		...common,
		params: {
			...params,
			...(reasoningEffort && { reasoningEffort }),
			...(isOneCall && { parallelToolCalls: false }),
		},
		format: readFormat(format.isGiven ? format : field('output_format')),
		stream: field('stream').boolean() ?? false,
	};
}
