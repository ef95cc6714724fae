/** The parts of a message's content. */

import { isObject } from '../../base/json';
import { textParts, type Part, type TextPart } from '../../chat/conversation';
import { Field, type Group } from '../../options/field';
import { cacheMarkOn, markedLike } from './cacheMark';
import { FILE_TYPES, readAudio, readDataUrl, readImage, readText, textIn } from './content';

/** Plain text is one part. */
export function partsOfContent({ name, value }: Field): Group[] {
	const groupOf = (place: string, part: unknown) =>
		new Field(place, typeof part === 'string' ? { text: part } : part).group();
	if (!Array.isArray(value)) return [groupOf(name, { text: value ?? '' })];
	return value.map((part: unknown, index) => groupOf(`${name}[${index}]`, part));
}

/** A part of no other type must have its text, or what it does hold would be lost. */
export function readTextPart(part: Group): TextPart[] {
	const text = part.field('text');
	return text.isPresent ? textParts(text.text()) : text.fail('is missing');
}

/** A file that only the vendor could look up, or that we would have to fetch. */
export function refuseFileElsewhere(field: Field): void {
	if (field.isBlank) return;
	field.fail('is not supported, since the endpoint stores and fetches no files. Send the data');
}

function readPart(part: Group): Part[] {
	const text = textIn(part.values);
	if (typeof text === 'string') return textParts(text);

	const type = part.field('type').oneOf(['text', 'input_text', 'output_text', ...FILE_TYPES]);
	const file = type === 'file' ? part.field('file').group() : part;
	refuseFileElsewhere(file.field('file_id', 'file_url'));
	if (type === 'input_audio') return [readAudio(part.field('input_audio'))];
	if (type === 'file' || type === 'input_file') {
		return [{ ...readDataUrl(file.field('file_data')), name: file.field('filename').label() }];
	}
	if (type !== 'image_url' && type !== 'input_image') return readTextPart(part);

	const image = part.field('image_url');
	const url = isObject(image.value) ? image.group().field('url') : image;
	return [readImage(url, (isObject(image.value) ? image.value : part.values).detail)];
}

const isPlainText = (part: unknown) => typeof textIn(part) === 'string' && !cacheMarkOn(part);

/** A user's content in either of OpenAI's APIs. Several plain texts alone become one part. */
export function readParts(content: Field): Part[] {
	const { value } = content;
	if (!Array.isArray(value) || value.every(isPlainText)) return textParts(readText(content));
	return partsOfContent(content).flatMap((part) => markedLike(part.values, readPart(part)));
}
