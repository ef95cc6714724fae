import Ajv07, { type ErrorObject, type Options } from 'ajv';
import addFormats from 'ajv-formats';
import Ajv2019 from 'ajv/dist/2019';
import Ajv2020 from 'ajv/dist/2020';
import { LRUCache } from 'lru-cache';
import { TIMED_OUT } from '../../base/clock';
import { asObject, asString, isObject, type JsonObject } from '../../base/json';
import { clip, messageOf } from '../../base/text';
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

/** Draft 4's `id` means nothing today, and ajv's own `multipleOf` finds 150000.02 no multiple of 0.01. */
function newAjv({ Ajv }: (typeof DRAFTS)[number]) {
	const ajv = new Ajv({ ...OPTIONS, validateSchema: false });
	ajv.removeKeyword('id').removeKeyword('multipleOf');
	ajv.addKeyword({
		keyword: 'multipleOf',
		type: 'number',
		errors: false,
		error: { message: ({ schema }) => `must be a multiple of ${String(schema)}` },
		validate: (step: number, value: number) =>
			Number.isInteger(Number((value / step).toPrecision(15))),
	});
	return addFormats(ajv, { keywords: false });
}

/** OpenAPI's `nullable` is honoured beside a type. Elsewhere ajv would refuse the whole schema for it. */
function withoutLoneNullable(this: JsonObject, key: string, value: unknown): unknown {
	return key === 'nullable' && typeof value === 'boolean' && !this.type ? undefined : value;
}

function compile(text: string): Schema | { problem: string } | typeof TIMED_OUT {
	const document = JSON.parse(text, withoutLoneNullable) as Schema['document'];
	// With $async, ajv would return a promise, and every answer would seem to pass.
	const { $schema, $async: _async, ...keywords } = asObject(document);
	const body = isObject(document) ? keywords : document;
	const named = DRAFTS.filter(({ uri }) => uri.test(asString($schema)));
	const drafts = named.length > 0 ? named : DRAFTS;
	// A checker compiles its own draft on first use, and must not be interrupted in that.
	for (const { checker } of drafts) void checker.validateSchema({});

	const check = interruptAfter(LONGEST_COMPILE_MS, () => {
		const draft = drafts.find(({ checker }) => checker.validateSchema(body) === true);
		if (!draft) throw new Error(drafts[0]?.checker.errors?.map(describe)[0]);
		// An instance for each schema keeps two that share an $id apart, and goes when the schema does.
		const validate = newAjv(draft).compile(body);
		// A $ref loop shows only when it runs.
		validate({});
		return validate;
	});
	if (check === TIMED_OUT) return check;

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
	const known = compiled.get(text);
	if (known) return known;

	let outcome;
	try {
		outcome = compile(text);
	} catch (error) {
		outcome = { problem: problemIn(error) };
	}
	const schema =
		outcome === TIMED_OUT ? { problem: 'it is too complex to compile within a second' } : outcome;
	// A busy machine may be to blame for a timeout, so that verdict is kept only for the batch at hand.
	compiled.set(text, schema, outcome === TIMED_OUT ? { ttl: 5000 } : {});
	return schema;
}
