/** What a budget is counted over: a day or a calendar month, in UTC. */
export type BudgetPeriod = 'day' | 'month';

export const PERIODS: BudgetPeriod[] = ['day', 'month'];

export const DAY_MS = 86_400_000;

/** The UTC day, counted from 1970. */
export const dayOf = (time: number): number => Math.floor(time / DAY_MS);

/** The start of the period that holds `now`, or of one that is `later` by so many. */
export function startOf(period: BudgetPeriod, now: number, later = 0): number {
	if (period === 'day') return (dayOf(now) + later) * DAY_MS;
	const date = new Date(now);
	return Date.UTC(date.getUTCFullYear(), date.getUTCMonth() + later);
}

export const endOf = (period: BudgetPeriod, now: number): number => startOf(period, now, 1);

export const PERIOD_WORDS = {
	day: { adjective: 'daily', label: 'Daily', end: 'midnight UTC' },
	month: { adjective: 'monthly', label: 'Monthly', end: 'the first of next month (UTC)' },
};
