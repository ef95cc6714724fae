const NOTHING = '–';

export const whole = (number: number): string => number.toLocaleString('en-US');

export const percent = (share: number | null): string =>
	share === null ? NOTHING : `${Number((share * 100).toFixed(1))}%`;

export function duration(ms: number | null): string {
	if (ms === null) return NOTHING;
	return ms < 1000 ? `${ms} ms` : `${(ms / 1000).toFixed(1)} s`;
}

export function dollars(usd: number | null): string {
	if (usd === null) return 'no price';
	return `$${usd === 0 || usd >= 0.1 ? usd.toFixed(2) : Number(usd.toPrecision(2))}`;
}

export const utc = (time: number | string): string =>
	`${new Date(time).toISOString().slice(0, 16).replace('T', ' ')} UTC`;
