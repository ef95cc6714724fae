import Ajv07, { type ErrorObject, type Options } from 'ajv';
import Ajv2019 from 'ajv/dist/2019';
import Ajv2020 from 'ajv/dist/2020';
import addFormats from 'ajv-formats';
import { LRUCache } from 'lru-cache';
import { TIMED_OUT } from '../clock';
import { asObject, asString, isObject, type JsonObject } from '../json';
import { clip, messageOf } from '../text';
import { interruptAfter } from './timeLimit';

const LONGEST_COMPILE_MS = 800;
const MOST_COMPLAINTS = 8;

export interface Schema {
	document: JsonObject | boolean;
	text: string;
	/** What is wrong with a value. It can be slow, so run it under a time limit. */
	complaints(value: unknown): string[];
}

/** People write `\-` and `\_`, which only a pattern without the Unicode flag allows. */
function regExp(pattern: string, flags: string): RegExp {
	try {
		return new RegExp(pattern, flags);
	} catch {
		return new RegExp(pattern);
	}
}

const OPTIONS: Options = {
	strict: false,
	logger: false,
	allErrors: true,
	ownProperties: true,
	inlineRefs: false,
	multipleOfPrecision: 9,
	code: { optimize: false, regExp: Object.assign(regExp, { code: 'regExp' }) },
};

/** Newest first: a schema that names no draft is read as the newest one in which it is legal. */
const DRAFTS = [
	{ uri: /2020-12/, Ajv: Ajv2020 },
	{ uri: /2019-09/, Ajv: Ajv2019 },
	{ uri: /draft-0[467]/, Ajv: Ajv07 },
].map((draft) => ({ ...draft, checker: new draft.Ajv({ ...OPTIONS, allErrors: false }) }));

const compiled = new LRUCache<string, Schema | { problem: string }>({
	max: 200,
	maxSize: 1024 * 1024,
	sizeCalculation: (_, text) => text.length,
});

function describe({ instancePath, message, params }: ErrorObject): string {
	const { allowedValues, allowedValue, additionalProperty, unevaluatedProperty } = asObject(params);
	const detail = allowedValues ?? allowedValue ?? additionalProperty ?? unevaluatedProperty;
	const suffix = detail === undefined ? '' : `: ${JSON.stringify(detail)}`;
	return clip(`${instancePath || 'the root'} ${message}${suffix}`, 300);
}

const problemIn = (error: unknown): string =>
	error instanceof RangeError ? 'a $ref leads back to itself' : clip(messageOf(error), 300);

function compile(document: Schema['document'], text: string): Schema | { problem: string } {
	// With $async, ajv would return a promise, and every answer would seem to pass.
	const { $schema, $async: _async, ...keywords } = asObject(document);
	const body = isObject(document) ? keywords : document;
	const named = DRAFTS.filter(({ uri }) => uri.test(asString($schema)));
	const drafts = named.length > 0 ? named : DRAFTS;
	const draft = drafts.find(({ checker }) => checker.validateSchema(body) === true);
	if (!draft) return { problem: drafts[0]?.checker.errors?.map(describe)[0] ?? 'it is malformed' };

	const check = interruptAfter(LONGEST_COMPILE_MS, () => {
		// An instance for each schema keeps two that share an $id apart, and goes when the schema does.
		const ajv = new draft.Ajv({ ...OPTIONS, validateSchema: false }).removeKeyword('id');
		const validate = addFormats(ajv, { keywords: false }).compile(body);
		// A $ref loop shows only when it runs.
		validate({});
		return validate;
	});
	if (check === TIMED_OUT) return { problem: 'it is too complex to compile within a second' };

	const complaints = (value: unknown) => {
		try {
			// Taken out of the cached function, which would otherwise keep them all alive.
			const errors = check(value) ? [] : (check.errors?.splice(0) ?? []);
			return errors.slice(0, MOST_COMPLAINTS).map(describe);
		} catch (error) {
			return [`it cannot be checked, as ${problemIn(error)}`];
		}
	};
	return { document, text, complaints };
}

/** Nothing is ever fetched: a $ref to another document is a problem like any other. */
export function compileSchema(text: string): Schema | { problem: string } {
	let schema = compiled.get(text);
	if (!schema) {
		try {
			schema = compile(JSON.parse(text) as Schema['document'], text);
		} catch (error) {
			schema = { problem: problemIn(error) };
		}
		compiled.set(text, schema);
	}
	return schema;
}
