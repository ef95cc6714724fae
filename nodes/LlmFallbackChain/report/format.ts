import { dollars } from '../../shared/base/text';
import { DAY_MS } from '../../shared/engine/budgets/periods';
import type { Usage } from '../../shared/engine/result';

export const HOUR_MS = 3_600_000;

const NOTHING = '–';

export const whole = (number: number): string => number.toLocaleString('en-US');

export const counted = (count: number, noun: string): string =>
	`${whole(count)} ${noun}${count === 1 ? '' : 's'}`;

/** Only all is 100%, and only none is 0%. */
export function percent(share: number | null): string {
	if (share === null) return NOTHING;
	if (share > 0 && share < 0.001) return '<0.1%';
	return `${Math.min(Number((share * 100).toFixed(1)), share < 1 ? 99.9 : 100)}%`;
}

export function latency(ms: number | null): string {
	if (ms === null) return NOTHING;
	return ms < 1000 ? `${ms} ms` : `${(ms / 1000).toFixed(1)} s`;
}

export function length(ms: number): string {
	if (ms < 60_000) return 'under a minute';
	if (ms < 2 * HOUR_MS) return `${Math.round(ms / 60_000)} min`;
	return ms < 2 * DAY_MS ? `${Math.round(ms / HOUR_MS)} h` : `${Math.round(ms / DAY_MS)} days`;
}

export const ago = (time: string, now: number): string => `${length(now - Date.parse(time))} ago`;

/** A plus marks a sum that lacks the unpriced calls. */
export function cost({ cost_usd: usd, unpriced_calls }: Usage): string {
	if (usd === null) return 'no price';
	return dollars(usd) + (unpriced_calls ? '+' : '');
}

export function iso(time: number): string;
export function iso(time: number | undefined): string | null;
export function iso(time: number | undefined): string | null {
	return time === undefined ? null : new Date(time).toISOString();
}

const dates = (options: Intl.DateTimeFormatOptions) => {
	const format = new Intl.DateTimeFormat('en-GB', { ...options, timeZone: 'UTC' });
	return (time: number | string): string => format.format(new Date(time));
};

/** "Sat 2 Jan, 14:05" */
export const dayAndTime = dates({
	weekday: 'short',
	day: 'numeric',
	month: 'short',
	hour: '2-digit',
	minute: '2-digit',
});

export const monthName = dates({ month: 'long', year: 'numeric' });
