/** Ajv's errors in plain words. The owner and the model read the same ones, so they are exact too. */

import { MissingRefError, type ErrorObject } from 'ajv';
import { asArray, asObject } from '../base/json';
import { stringifyJson } from '../base/longNumber';
import { stepsOf, typeOf } from '../base/schemas';
import { clip, messageOf, quoted } from '../base/text';
import { exactChild } from './exactKeywords';

const MOST_COMPLAINTS = 8;

const KINDS: Record<string, string> = {
	string: 'text',
	number: 'a number',
	integer: 'a whole number',
	boolean: 'true or false',
	array: 'a list',
	object: 'an object',
	null: 'null',
};

/** By keyword. `%` stands for the keyword's value. */
const DEMANDS: Record<string, string> = {
	const: 'must be %',
	enum: 'must be one of %',
	minimum: 'must be at least %',
	maximum: 'must be at most %',
	exclusiveMinimum: 'must be more than %',
	exclusiveMaximum: 'must be less than %',
	multipleOf: 'must be a multiple of %',
	minLength: 'must have % or more characters',
	maxLength: 'must have % or fewer characters',
	pattern: 'must match the pattern %',
	format: 'must have the format %',
	minItems: 'must have % or more entries',
	maxItems: 'must have % or fewer entries',
	uniqueItems: 'must not list the same entry twice',
	contains: 'has too few or too many entries that fit %',
	minProperties: 'must have % or more keys',
	maxProperties: 'must have % or fewer keys',
	not: 'must not fit %',
	anyOf: 'fits none of its alternatives, of which one is enough',
	oneOf: 'must fit exactly one of its alternatives',
};

function typeDemand({ params, parentSchema, data }: ErrorObject): string {
	const types = [params.type, parentSchema?.nullable ? 'null' : []].flat() as string[];
	const isDecimal = typeof data === 'number' && !Number.isInteger(data);
	const given = isDecimal ? 'a decimal number' : KINDS[typeOf(data)];
	return `must be ${[...new Set(types)].map((type) => KINDS[type]).join(' or ')}, but is ${given}`;
}

function demandOf(error: ErrorObject): string {
	const { keyword, params, parentSchema } = error;
	if (keyword === 'type') return typeDemand(error);
	if ('missingProperty' in params) return 'is missing';
	// The keywords that are not listed forbid a value, a key, or the entries after a tuple's last.
	const demand =
		DEMANDS[keyword] ??
		('limit' in params ? `must have ${params.limit} or fewer entries` : 'is not allowed');
	return demand.replace('%', () => {
		const value = exactChild(asObject(parentSchema), keyword);
		return (keyword === 'enum' ? asArray(value) : [value]).map(stringifyJson).join(', ');
	});
}

/** The value that an error is about, as in `"pets[0].name"`. */
function placeOf({ instancePath, params, propertyName }: ErrorObject): string {
	const key: unknown =
		params.missingProperty ??
		params.additionalProperty ??
		params.unevaluatedProperty ??
		propertyName;
	const path = stepsOf(instancePath)
		.map((step) => (/^\d+$/.test(step) ? `[${step}]` : `.${step}`))
		.concat(typeof key === 'string' ? `.${key}` : [])
		.join('')
		.replace(/^\./, '');
	return path ? `${propertyName ? 'the key ' : ''}"${clip(path, 150)}"` : 'it';
}

const complaintOf = (error: ErrorObject, demand = demandOf(error)): string =>
	clip(`${placeOf(error)} ${demand}`, 300);

/** What is wrong with a value. `if` and `propertyNames` only repeat the errors before them. */
export const complaintsIn = (errors: ErrorObject[]): string[] =>
	errors
		.filter(({ keyword }) => keyword !== 'if' && keyword !== 'propertyNames')
		.slice(0, MOST_COMPLAINTS)
		.map((error) => complaintOf(error));

/** What is wrong with a schema that breaks the rules of its draft. */
export function illegalKeyword(error: ErrorObject): string {
	const { instancePath, keyword, params } = error;
	if (keyword === 'type' && instancePath.endsWith('/required')) {
		return complaintOf(
			error,
			'must be a list of names that stands beside "properties", such as ["name"]',
		);
	}
	const wantsSchema = String(params.type) === 'object,boolean';
	return complaintOf(
		error,
		wantsSchema ? 'must be a schema, such as {"type": "string"}' : undefined,
	);
}

/** For what ajv throws as it compiles or runs a schema. */
export function problemIn(error: unknown): string {
	if (error instanceof RangeError) return 'a $ref leads back to itself';
	return error instanceof MissingRefError
		? `the $ref ${quoted([error.missingRef])} leads to nothing in this schema, and no other document is fetched`
		: clip(messageOf(error), 300);
}
