/** Small readings that every API's request needs. */

import { textParts, type TextPart } from '../../chat/conversation';
import { Field, type Group } from '../../options/field';

export function readModel(request: Group): string | undefined {
	const { value } = request.fieldInAnyCase('model');
	return typeof value === 'string' ? value.trim() : undefined;
}

/** The parts of a message's content. Plain text is one part, of the type given. */
export function partsOfContent(content: Field, textType: string): Group[] {
	const { name, value } = content;
	if (!Array.isArray(value))
		return [new Field(name, { type: textType, text: value ?? '' }).group()];
	return value.map((part: unknown, index) => {
		const written = typeof part === 'string' ? { type: textType, text: part } : part;
		return new Field(`${name}[${index}]`, written).group();
	});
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
