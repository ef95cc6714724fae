import { asObject, asObjects, asString } from '../../base/json';
import type { ResponseHeaders } from '../../outbound/http';
import { LONGEST_READ, type ProviderError } from './providerError';

const SHORTEST_MS = 1000;
const LONGEST_MS = 900_000;
const DAY_MS = 86_400_000;

const AMOUNT = String.raw`(\d{1,15}(?:\.\d{1,12})?) ?(milliseconds?|ms|hours?|hrs?|h|minutes?|mins?|m|seconds?|secs?|s|days?|d)(?![a-z])`;
const AMOUNTS = new RegExp(AMOUNT, 'gi');
const SPOKEN_WAIT = new RegExp(
	String.raw`(?:try again|retry|wait|resets?)(?: in| after| for)? ((?:${AMOUNT} ?){1,4})`,
	'i',
);
const SPOKEN_DATE = /regain access on (\d{4}-\d\d-\d\d) at (\d\d:\d\d) UTC/i;
const UNIT_MS: Record<string, number> = { s: 1000, m: 60_000, h: 3_600_000, d: DAY_MS };

const textOf = (value: unknown): string =>
	typeof value === 'number' ? String(value) : asString(value).trim().slice(0, 100);

export const numberOf = (value: unknown): number | undefined =>
	/^\d+(\.\d+)?$/.test(textOf(value)) ? Number(textOf(value)) : undefined;

/** "6m0s", "2m59.56s", "20ms", "60 seconds". */
function durationMs(text: string): number | undefined {
	const amounts = [...text.toLowerCase().matchAll(AMOUNTS)].map(
		([, amount, unit = '']) =>
			Number(amount) * (/^(ms|milli)/.test(unit) ? 1 : (UNIT_MS[unit.charAt(0)] ?? 0)),
	);
	return amounts.length > 0 ? amounts.reduce((sum, ms) => sum + ms) : undefined;
}

/** Seconds, a duration, a date, or an epoch time in seconds or milliseconds. */
export function waitOf(value: unknown, now: number): number | undefined {
	const number = numberOf(value);
	if (number !== undefined) {
		if (number > 1e12) return number - now;
		return number > 1e9 ? number * 1000 - now : number * 1000;
	}
	const text = textOf(value);
	if (!/\d:\d\d/.test(text)) return /^\d/.test(text) ? durationMs(text) : undefined;
	const time = Date.parse(text);
	return Number.isNaN(time) ? undefined : time - now;
}

/** Gemini's daily quotas end then, whatever shorter delay it suggests. */
function untilPacificMidnight(now: number): number {
	const time = new Date(now).toLocaleTimeString('en-GB', { timeZone: 'America/Los_Angeles' });
	return DAY_MS - Date.parse(`1970-01-01T${time}Z`);
}

function fromBody({ error, message }: ProviderError, now: number): number | undefined {
	const details = asObjects(error.details);
	const quotas = details.flatMap((detail) => asObjects(detail.violations));
	if (quotas.some(({ quotaId }) => asString(quotaId).includes('PerDay'))) {
		return untilPacificMidnight(now);
	}
	const said = message.slice(0, LONGEST_READ);
	const [, day, time] = SPOKEN_DATE.exec(said) ?? [];
	return [
		...details.map((detail) => detail.retryDelay),
		error.retry_after,
		asObject(error.metadata).retry_after_seconds,
		SPOKEN_WAIT.exec(said)?.[1],
		day && `${day}T${time}Z`,
	]
		.map((hint) => waitOf(hint, now))
		.find((waitMs) => waitMs !== undefined);
}

/** Reset headers come with every reply; only a limit with nothing remaining is the one that was hit. */
function fromResets(headers: ResponseHeaders, now: number): number | undefined {
	const waits = Object.keys(headers)
		.filter((name) => /rate-?limit.*reset/.test(name))
		.filter((name) => !numberOf(headers[name.replace('reset', 'remaining')]))
		.flatMap((name) => waitOf(headers[name], now) ?? []);
	return waits.length > 0 ? Math.max(...waits) : undefined;
}

const fromRetryAfter = (headers: ResponseHeaders, now: number): number | undefined =>
	numberOf(headers['retry-after-ms']) ?? waitOf(headers['retry-after'], now);

const bounded = (waitMs?: number): number | undefined =>
	waitMs === undefined ? undefined : Math.min(LONGEST_MS, Math.max(SHORTEST_MS, Math.ceil(waitMs)));

/** The wait that an overloaded server asks for. Its rate-limit headers are about something else. */
export const retryAfterMs = (headers: ResponseHeaders, now: number): number | undefined =>
	bounded(fromRetryAfter(headers, now));

/** How long a provider asked us to wait, from 1 to 900 seconds. Undefined if it did not say. */
export function statedWaitMs(
	headers: ResponseHeaders,
	providerError: ProviderError,
	now: number,
): number | undefined {
	const relayed = Object.entries(asObject(asObject(providerError.error.metadata).headers));
	const all = { ...Object.fromEntries(relayed.map(([n, v]) => [n.toLowerCase(), v])), ...headers };
	return bounded(fromRetryAfter(all, now) ?? fromBody(providerError, now) ?? fromResets(all, now));
}
