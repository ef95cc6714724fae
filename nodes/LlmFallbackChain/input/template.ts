import { ExpressionParser, type IExecuteFunctions } from 'n8n-workflow';
import { clip } from '../../shared/base/text';
import { isExpression } from '../../shared/n8n/expressions';
import { Field } from '../../shared/options/field';

const OBJECT_AS_TEXT = '[object Object]';

/** A text field as it was typed, and what it came out as for one item. */
interface Template {
	name: string;
	typed: unknown;
	value: unknown;
}

/** A value as n8n writes it into a text. */
// eslint-disable-next-line @typescript-eslint/no-base-to-string -- "[object Object]" is looked for below
export const asText = (value: unknown): string => String(value ?? '');

const isObjectAsText = (value: unknown): boolean =>
	typeof value === 'object' && asText(value).includes(OBJECT_AS_TEXT);

const isEmpty = (value: unknown): boolean => asText(value).trim() === '';

/**
 * Whether the text itself shows that no expression failed. One that gave nothing leaves
 * the `literals` on its two sides next to each other.
 */
function isFilled(text: string, literals: string[]): boolean {
	const hasWords = text.replace(/\s/g, '') !== literals.join('').replace(/\s/g, '');
	const withEnds = `\0${text}\0`;
	const sides = literals.map(
		(literal, at) => `${at === 0 ? '\0' : ''}${literal}${at === literals.length - 1 ? '\0' : ''}`,
	);
	const isApart = (side: string, at: number) =>
		withEnds.includes(side) && (at === 0 || !withEnds.includes(sides[at - 1] + side));
	return hasWords && !text.includes(OBJECT_AS_TEXT) && sides.every(isApart);
}

/** The expressions that may have failed, each evaluated by itself. That costs n8n half a millisecond each. */
function suspectsOf(context: IExecuteFunctions, itemIndex: number, { typed, value }: Template) {
	if (!isExpression(typed)) return [];
	const all = ExpressionParser.splitExpression(typed.slice(1));
	const literals = all.flatMap(({ type, text }) => (type === 'text' ? text : []));
	if (all.at(-1)?.type === 'code') literals.push('');
	if (isFilled(asText(value), literals)) return [];
	const chunks = all.filter(({ text }) => text !== '');
	return chunks
		.filter(({ type }) => type === 'code')
		.map(({ text }) => ({
			code: clip(`{{${text}}}`, 80),
			value: chunks.length === 1 ? value : context.evaluateExpression(`{{${text}}}`, itemIndex),
		}));
}

/**
 * Refuses a text that the item's data did not reach, as a model answers it all the same. Returns a
 * warning for each expression that found nothing.
 */
export function checkTemplate(
	context: IExecuteFunctions,
	itemIndex: number,
	template: Template,
	hasAttachments: boolean,
): string[] {
	const field = new Field(template.name, template.value);
	const expressions = suspectsOf(context, itemIndex, template);

	const object = expressions.find(({ value }) => isObjectAsText(value));
	if (object) {
		field.fail(
			`would show the model "${OBJECT_AS_TEXT}" in place of ${object.code}. Name one of its fields, or put it inside JSON.stringify()`,
		);
	}
	if (
		!hasAttachments &&
		expressions.length > 0 &&
		expressions.every(({ value }) => isEmpty(value))
	) {
		const codes = expressions.map(({ code }) => code).join(', ');
		field.fail(
			`is empty for this item, as nothing came out of ${codes}. Check the field's name. If it may be empty, give it a default, as in {{ $json.note || 'none' }}`,
		);
	}
	return expressions
		.filter(({ value }) => value === undefined)
		.map(({ code }) => `"${field.name}" was sent without ${code}, which this item does not have.`);
}
