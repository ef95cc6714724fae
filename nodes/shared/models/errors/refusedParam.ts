/** Which of our optional parameters a provider's error is about. */

import type { FailReason } from '../../chat/failures';
import type { OptionalParam } from '../../protocols/protocol';
import { LONGEST_READ } from './providerError';
import { either, type Rule } from './refusalRule';
import { REFUSALS } from './refusedRequest';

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

const RULES = Object.entries(REFUSALS) as Array<[OptionalParam, Rule]>;

/** An error that names one of these has another cause than the JSON mode. */
const ABOUT_SOMETHING_ELSE = /image|audio|pdf|document|\bfile|max_\w*tokens|temperature/i;

/** With these words, an effort was refused for something else in this one request. */
const BESIDE_THINKING = /tool|function|max_\w*tokens|json/i;

const NAMES_NO_FIELD = /contains an invalid argument|too many states|too complex|grammar|schema/i;

/** A failed call. */
export interface Rejection {
	status: number;
	reason: FailReason;
	message: string;
	/** The output limit that it was sent with. */
	limit?: number;
	/** The provider's words, if it read the request and did not accept it. */
	objection?: string;
}

export interface RefusedParam {
	param: OptionalParam;
	warning: string;
	/** Which later requests should go without the parameter. */
	scope: 'any value' | 'this value' | 'none';
}

const refused = (param: OptionalParam, scope: RefusedParam['scope']): RefusedParam => ({
	param,
	scope,
	warning: REFUSALS[param].warning,
});

/** Servers also refuse a parameter with a 404, a 500 from a chat template, a 501, or an error in a 200. */
const isRefusingStatus = (status: number) => [200, 400, 404, 405, 422, 500, 501].includes(status);

function lacksRoute({ status, message }: Pick<Rejection, 'status' | 'message'>): boolean {
	if (status === 404) return ROUTE_MISSING.test(message) || !ABOUT_THE_MODEL.test(message);
	return status === 405 || status === 501 || (status <= 400 && ROUTE_MISSING.test(message));
}

function refusedExplicitly(
	words: string,
	sent: Array<[OptionalParam, Rule]>,
): RefusedParam | undefined {
	const [param, rule] = sent.find(([, one]) => one.isExplicit && one.named.test(words)) ?? [];
	return param && refused(param, rule?.thisValueOnly?.test(words) ? 'this value' : 'any value');
}

function namedFirst(words: string, sent: Array<[OptionalParam, Rule]>): RefusedParam | undefined {
	const named = sent
		// A limit that is too high stays too high under another name.
		.filter(([param]) => param !== 'limitName' || UNSUPPORTED.test(words))
		.filter(([, { named }]) => named.test(words))
		.sort(([, a], [, b]) => words.search(a.named) - words.search(b.named));
	// What clashes with thinking is the one to go, since the model may think unasked too.
	const first = named.find(([param]) => param !== 'reasoningEffort') ?? named[0];
	if (!first) return undefined;

	const [param, { thisValueOnly }] = first;
	if (param === 'nativeMessages') return refused(param, 'none');
	if (param === 'reasoningEffort' && BESIDE_THINKING.test(words)) return refused(param, 'none');
	// One caller's awkward schema must not cost every other caller the JSON mode.
	const isGeneral = UNSUPPORTED.test(words) && !ABOUT_THE_VALUE.test(words) && !thisValueOnly;
	return refused(param, isGeneral ? 'any value' : 'this value');
}

export function findRefusedParam(
	rejection: Rejection,
	wasSent: (param: OptionalParam) => boolean,
): RefusedParam | undefined {
	const { status, message, objection } = rejection;
	if (objection === undefined && !isRefusingStatus(status)) return undefined;
	const words = (objection ?? message).slice(0, LONGEST_READ);
	const sent = RULES.filter(([param]) => wasSent(param));

	const explicit = refusedExplicitly(words, sent);
	if (explicit) return explicit;
	if (wasSent('responsesApi') && lacksRoute({ status, message: words })) {
		return refused('responsesApi', 'any value');
	}
	// A gateway may lack the one API on which a model takes both tools and an effort.
	if (objection === undefined) {
		const isEffort = status === 400 && wasSent('reasoningEffort') && /reasoning_effort/.test(words);
		return isEffort ? refused('reasoningEffort', 'none') : undefined;
	}

	// Gemini and llama.cpp name nothing when they cannot compile a schema.
	const suspects: OptionalParam[] = NAMES_NO_FIELD.test(words)
		? ['jsonMode', 'strictTools', 'toolSchemas']
		: ['jsonMode'];
	const suspect = ABOUT_SOMETHING_ELSE.test(words)
		? undefined
		: [...suspects, 'hints' as const].find(wasSent);
	const found =
		namedFirst(words, sent) ??
		(suspect && refused(suspect, suspect === 'hints' ? 'none' : 'this value'));
	// A rate limit on one feature is temporary, so it is not remembered.
	return found && status === 429 ? { ...found, scope: 'none' } : found;
}
