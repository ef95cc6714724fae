/** Which of our optional parameters a provider's error is about. */

import type { OptionalParam } from '../../protocols/protocol';
import type { Diagnosis } from './diagnose';
import { LONGEST_READ } from './providerError';
import { either, EXPLICIT, REFUSALS } from './refusals';

const UNSUPPORTED = either(
	/unsupported|(not|n't) (currently |yet )?(support|implement)|unavailable|not available|lacks/,
	/unknown|unrecogni[sz]ed|unexpected|extra.forbidden|extra (input|field)/,
	/not (permitted|allowed|enabled)|deprecated|instead/,
);
const ABOUT_THE_VALUE = /invalid schema|too complex|keyword|propert(y|ies)|range|between/i;

const ROUTE_MISSING = either(
	/(unexpected|unknown|unsupported|unrecogni[sz]ed|invalid|no such) (request )?(endpoint|route|path|url)/,
	/(endpoint|route|path) (is )?not (found|supported|implemented)|no route|web page/,
);
/** A 404 with these words comes from a route that exists. */
const ABOUT_THE_MODEL = /said:.*(\bmodels?\b|deployment|no endpoints found)/is;

const PARAMS = Object.keys(REFUSALS) as OptionalParam[];

/** An error that names one of these has another cause than the JSON mode. */
const ABOUT_SOMETHING_ELSE = /image|audio|pdf|document|\bfile|max_\w*tokens|temperature/i;

/** With these words, an effort was refused for something else in this one request. */
const BESIDE_THINKING = /tool|function|max_\w*tokens|json/i;

const NAMES_NO_FIELD = /contains an invalid argument|too many states|too complex|grammar|schema/i;

/** The parameter, and which later requests should go without it. */
type Refused = [param: OptionalParam, scope: 'any value' | 'this value' | 'none'];

/** Servers also refuse a parameter with a 404, a 500 from a chat template, a 501, or an error in a 200. */
const REFUSING_STATUSES = [200, 400, 404, 405, 422, 500, 501];

function lacksRoute(status: number, words: string): boolean {
	if (status === 404) return ROUTE_MISSING.test(words) || !ABOUT_THE_MODEL.test(words);
	return status === 405 || status === 501 || (status <= 400 && ROUTE_MISSING.test(words));
}

/** Of the parameters that an objection names, the one that it names first. */
function namedFirst(words: string, named: OptionalParam[]): Refused | undefined {
	const placeOf = (param: OptionalParam) => REFUSALS[param].named?.exec(words)?.index ?? 0;
	const inOrder = named
		// A limit that is too high stays too high under another name.
		.filter((param) => param !== 'limitName' || UNSUPPORTED.test(words))
		.sort((a, b) => placeOf(a) - placeOf(b));
	// What clashes with thinking is the one to go, since the model may think unasked too.
	const param = inOrder.find((one) => one !== 'reasoningEffort') ?? inOrder[0];
	if (!param) return undefined;

	if (param === 'nativeMessages') return [param, 'none'];
	if (param === 'reasoningEffort' && BESIDE_THINKING.test(words)) return [param, 'none'];
	// One caller's awkward schema must not cost every other caller the JSON mode.
	const isGeneral = UNSUPPORTED.test(words) && !ABOUT_THE_VALUE.test(words);
	return [param, isGeneral && !REFUSALS[param].thisValueOnly ? 'any value' : 'this value'];
}

/** The likeliest cause of an objection that names nothing. */
function suspected(words: string, sent: OptionalParam[]): Refused | undefined {
	if (ABOUT_SOMETHING_ELSE.test(words)) return undefined;
	// Gemini and llama.cpp name nothing when they cannot compile a schema.
	const suspects: OptionalParam[] = NAMES_NO_FIELD.test(words)
		? ['jsonMode', 'strictTools', 'toolSchemas', 'hints']
		: ['jsonMode', 'hints'];
	const param = suspects.find((one) => sent.includes(one));
	return param && [param, param === 'hints' ? 'none' : 'this value'];
}

export function findRefusedParam(
	{ message, objection }: Diagnosis,
	status: number,
	wasSent: (param: OptionalParam) => boolean,
): Refused | undefined {
	if (objection === undefined && !REFUSING_STATUSES.includes(status)) return undefined;
	const words = (objection ?? message).slice(0, LONGEST_READ);
	const sent = PARAMS.filter(wasSent);
	const named = sent.filter((param) => REFUSALS[param].named?.test(words));

	const explicit = named.find((param) => param in EXPLICIT);
	if (explicit) {
		return [explicit, REFUSALS[explicit].thisValueOnly?.test(words) ? 'this value' : 'any value'];
	}
	if (wasSent('responsesApi') && lacksRoute(status, words)) return ['responsesApi', 'any value'];
	// A gateway may lack the one API on which a model takes both tools and an effort.
	if (objection === undefined) {
		const isEffort = status === 400 && wasSent('reasoningEffort') && /reasoning_effort/.test(words);
		return isEffort ? ['reasoningEffort', 'none'] : undefined;
	}
	const found = namedFirst(words, named) ?? suspected(words, sent);
	// A rate limit on one feature is temporary, so it is not remembered.
	return found && status === 429 ? [found[0], 'none'] : found;
}
