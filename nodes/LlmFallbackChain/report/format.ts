import { dollars } from '../../shared/base/text';
import type { Usage } from '../../shared/engine/result';

const NOTHING = '–';

export const whole = (number: number): string => number.toLocaleString('en-US');

/** Only all is 100%, and only none is 0%. */
export function percent(share: number | null): string {
	if (share === null) return NOTHING;
	if (share > 0 && share < 0.001) return '<0.1%';
	return `${Math.min(Number((share * 100).toFixed(1)), share < 1 ? 99.9 : 100)}%`;
}

export function duration(ms: number | null): string {
	if (ms === null) return NOTHING;
	return ms < 1000 ? `${ms} ms` : `${(ms / 1000).toFixed(1)} s`;
}

/** A plus marks a sum that lacks the unpriced calls. */
export function cost({ cost_usd: usd, unpriced_calls }: Usage): string {
	if (usd === null) return 'no price';
	return dollars(usd) + (unpriced_calls ? '+' : '');
}

export const utc = (time: number | string): string =>
	`${new Date(time).toISOString().slice(0, 16).replace('T', ' ')} UTC`;
