import Ajv07, { type Options, type ValidateFunction } from 'ajv';
import addFormats from 'ajv-formats';
import Ajv2019 from 'ajv/dist/2019';
import Ajv2020 from 'ajv/dist/2020';
import type { DataValidationCxt } from 'ajv/dist/types';
import { LRUCache } from 'lru-cache';
import { TIMED_OUT } from '../base/clock';
import { asObject, asString, hasMoreValuesThan, isObject, type JsonObject } from '../base/json';
import { parseExactly } from '../base/longNumber';
import { complaintsIn, illegalKeyword, problemIn } from './complaints';
import { addExactKeywords, roundedForAjv } from './exactKeywords';
import { compilePattern } from './pattern';
import { mendBounds } from './standardSchema';
import { withinCpuTime } from './timeLimit';

/** A schema of up to this many JSON values and no slow keyword is compiled with no time limit. */
const MOST_PLAIN_VALUES = 5000;
/** Keywords for which ajv's compile time can grow faster than the schema. */
const SLOW_KEYWORD = /"(\w+Of|not|if|contains|unevaluated\w+|depend\w+|pattern\w*|\$\w*[Rr]ef)":/;
/** The processor time that any other schema gets. */
const LONGEST_COMPILE_MS = 800;

export interface Schema {
	document: JsonObject | boolean;
	/** Stands for the schema in `prompt_hash`, so it must not change for the same setting. */
	text: string;
	/** The JSON example that the schema was made from. */
	example?: string;
	/** What is wrong with a value. It can be slow, so run it under a time limit. */
	complaints(value: unknown): string[];
}

const OPTIONS: Options = {
	strict: false,
	logger: false,
	allErrors: true,
	messages: false,
	verbose: true,
	ownProperties: true,
	inlineRefs: false,
	code: {
		optimize: false,
		regExp: Object.assign((source: string) => compilePattern(source), { code: 'compilePattern' }),
	},
};

/** The drafts, newest first: a schema that names no draft is read as the newest one in which it is legal. */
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

const isBase64 = (text: string): boolean =>
	text.length % 4 === 0 && /^[A-Za-z\d+/]*={0,2}$/.test(text);

/** Ignores draft 4's `id`. Ajv's own format `byte` takes any text with one line of base64. */
function newAjv({ Ajv }: (typeof DRAFTS)[number]) {
	const ajv = addExactKeywords(new Ajv({ ...OPTIONS, validateSchema: false }).removeKeyword('id'));
	return addFormats(ajv, { keywords: false }).addFormat('byte', isBase64);
}

/** Rewrites the keywords of draft 4 and OpenAPI 3.0 that ajv would refuse. */
function modernise(schema: unknown): void {
	if (Array.isArray(schema)) schema.forEach(modernise);
	if (!isObject(schema)) return;
	Object.values(schema).forEach(modernise);
	if (typeof schema.nullable === 'boolean' && !schema.type) delete schema.nullable;
	mendBounds(schema);
}

function complaintsAbout(value: unknown, validate: ValidateFunction): string[] {
	// The value is put in a list, since a number's digits are found through its parent.
	const parentData = roundedForAjv([value]);
	const place = { parentData, parentDataProperty: 0 } as unknown as DataValidationCxt;
	try {
		// The errors are moved out of the cached function, which would keep them in memory.
		return validate(parentData[0], place) ? [] : complaintsIn(validate.errors?.splice(0) ?? []);
	} catch (error) {
		return [`it cannot be checked, as ${problemIn(error)}`];
	}
}

function compile(text: string): Schema | { problem: string } | typeof TIMED_OUT {
	const document = parseExactly(text) as Schema['document'];
	modernise(document);
	// $async is dropped, since ajv would return a promise and every answer would seem to pass.
	const { $schema, $async: _async, ...keywords } = asObject(document);
	const written = isObject(document) ? keywords : document;
	const body = roundedForAjv(written);
	const named = DRAFTS.filter(({ uri }) => uri.test(asString($schema)));
	const drafts = named.length > 0 ? named : DRAFTS;
	// The checkers are warmed up here, since an interruption of their first use would break them.
	for (const { checker } of drafts) void checker.validateSchema({});

	const build = () => {
		const draft = drafts.find(({ checker }) => checker.validateSchema(body) === true);
		if (!draft) throw new Error(drafts[0]?.checker.errors?.map(illegalKeyword)[0]);
		// Each schema has its own ajv, so that two with one $id stay apart and are freed separately.
		const validate = newAjv(draft).compile(body);
		// A trial run, since a $ref loop throws only when it runs.
		validate({});
		return validate;
	};
	const isPlain = !SLOW_KEYWORD.test(text) && !hasMoreValuesThan(MOST_PLAIN_VALUES, body);
	const validate = isPlain ? build() : withinCpuTime(LONGEST_COMPILE_MS, build);
	if (validate === TIMED_OUT) return validate;
	return {
		document,
		text: body === written ? text : JSON.stringify(JSON.parse(text)),
		complaints: (value) => complaintsAbout(value, validate),
	};
}

/** Compiles a schema once. A $ref to another document is a problem, since nothing is fetched. */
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
	// A timeout is cached only briefly, since a later try on warm code may succeed.
	compiled.set(text, schema, outcome === TIMED_OUT ? { ttl: 5000 } : {});
	return schema;
}
