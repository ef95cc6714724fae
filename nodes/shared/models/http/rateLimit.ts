import type { RateLimit } from '../../chat/model';
import type { ResponseHeaders } from '../../outbound/http';
import { numberOf, waitOf } from '../errors/retryTime';

/** The related headers have "limit" and "reset" in place of "remaining". */
const REMAINING_HEADERS = [
	/^anthropic-ratelimit-(requests|(input-|output-)?tokens)-remaining$/,
	// OpenAI, Azure and Groq name a unit, Cerebras and Mistral a window too, OpenRouter neither.
	/^(x-)?rate-?limit-remaining(-(req|requests|tokens))?((-\d+)?-(second|minute|hour|day))?$/,
];
const WINDOW = /(?:-(\d+))?-(second|minute|hour|day)$/;

/** For a limit that names neither a reset nor a window, as Azure's may. */
const USUAL_WINDOW_MS = 60_000;
const LONGEST_WINDOW_MS = 31 * 86_400_000;

function resetMsOf(name: string, reset: unknown, nowMs: number): number {
	const [, amount = '1', unit] = WINDOW.exec(name) ?? [];
	const resetMs = [reset, unit && `${amount} ${unit}`]
		.map((hint) => waitOf(hint, nowMs))
		.find((ms) => ms !== undefined && ms <= LONGEST_WINDOW_MS);
	return Math.max(0, Math.ceil(resetMs ?? USUAL_WINDOW_MS));
}

/** Every limit that a reply's headers tell of. One unit may have several. */
export function readRateLimits(headers: ResponseHeaders, nowMs: number): RateLimit[] {
	return Object.keys(headers)
		.filter((name) => REMAINING_HEADERS.some((pattern) => pattern.test(name)))
		.flatMap((name): RateLimit | [] => {
			const sibling = (word: string) => headers[name.replace('remaining', word)];
			const remaining = numberOf(headers[name]);
			const limit = numberOf(sibling('limit'));
			// Servers that keep no count send -1, or a limit of 0.
			const isUncounted = limit === 0 || sibling('limit') === '-1';
			if (remaining === undefined || isUncounted) return [];
			return {
				unit: name.includes('tokens') ? 'tokens' : 'requests',
				...(limit !== undefined && { limit }),
				remaining,
				resetMs: resetMsOf(name, sibling('reset'), nowMs),
			};
		});
}
