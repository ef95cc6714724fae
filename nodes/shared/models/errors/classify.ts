import type { Cause } from './causes';
import { isEcho } from './echo';
import { PATTERNS, WITHOUT_STATUS, type ErrorPattern } from './patterns';
import { LONGEST_READ, type ProviderError } from './providerError';

/** Each match may cost a search of the whole request. */
const MOST_MATCHES = 2;

const BY_STATUS: Record<number, Cause> = {
	401: 'badKey',
	402: 'noCredit',
	403: 'noAccess',
	405: 'wrongAddress',
	407: 'noAccess',
	408: 'down',
	409: 'down',
	410: 'noModel',
	413: 'tooLarge',
	424: 'down',
	429: 'rateLimited',
	451: 'region',
	498: 'down',
	499: 'down',
};

function byPattern(
	patterns: ErrorPattern[],
	{ status, codes, message }: ProviderError,
	asked: string,
): Cause | undefined {
	const said = message.slice(0, LONGEST_READ);
	const named = codes.slice(0, LONGEST_READ);
	const isOwn = (match: RegExpExecArray) => !isEcho(match, status, asked);
	const isSaid = (words?: RegExp) =>
		words !== undefined && [...said.matchAll(words)].slice(0, MOST_MATCHES).some(isOwn);
	return patterns.find(
		({ code, words, unless }) => (code?.test(named) || isSaid(words)) && !unless?.test(said),
	)?.cause;
}

export function classify(providerError: ProviderError, asked = ''): Cause {
	const { status, param, message, isJson } = providerError;
	if (status >= 300 && status < 400) return 'redirected';
	// A limit on tokens per minute is worded much like a prompt that is too long.
	const patterns = status === 429 ? PATTERNS.filter(({ cause }) => cause !== 'tooLong') : PATTERNS;
	const cause = byPattern(patterns, providerError, asked) ?? BY_STATUS[status];
	if (cause) return cause;
	if (status < 300) return byPattern(WITHOUT_STATUS, providerError, asked) ?? 'down';
	if (status >= 500) return 'down';
	if (status === 404) return isJson ? 'noModel' : 'wrongAddress';
	if (param === 'reasoning_effort' && /tools/i.test(message)) return 'needsResponsesApi';
	return 'notAccepted';
}
