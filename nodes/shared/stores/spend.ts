import { hash } from 'node:crypto';
import { payerOf } from '../engine/budgets/caps';
import { dayOf, startOf, type BudgetPeriod } from '../engine/budgets/periods';
import { countedUsd } from '../engine/result';
import type { RequestRecord, Spend, SpendTotals } from '../engine/store';

/** What one request adds to one of a day's counters. */
export interface Charge {
	kind: 'row' | 'scope';
	name: string;
	usd: number;
}

/** A scope may be of any length, and a key may not. */
export const scopeKey = (scope: string): string => hash('sha256', scope);

/** A drill counts too: its calls are paid for. */
export function chargesOf({ attempts, policy }: RequestRecord): Charge[] {
	const payer = payerOf(policy);
	return attempts.flatMap(({ attempt, usage }): Charge[] => {
		const usd = countedUsd(usage);
		if (!usd || !Number.isFinite(usd)) return [];
		const ofRow = { kind: 'row', name: attempt.provider, usd } as const;
		return payer ? [ofRow, { kind: 'scope', name: scopeKey(payer), usd }] : [ofRow];
	});
}

/** The days of the current period so far. */
export function daysOf(period: BudgetPeriod, now: number): number[] {
	const first = dayOf(startOf(period, now));
	return Array.from({ length: dayOf(now) - first + 1 }, (_, index) => first + index);
}

export const spendOf = (
	periods: BudgetPeriod[],
	totalsIn: (period: BudgetPeriod) => SpendTotals,
): Spend => Object.fromEntries(periods.map((period) => [period, totalsIn(period)]));

export const totalsOf = (rows: Map<string, number>, scopeUsd: number): SpendTotals => ({
	chainUsd: [...rows.values()].reduce((sum, usd) => sum + usd, 0),
	scopeUsd,
	rowUsd: Object.fromEntries(rows),
});

/** Of two counts that may each lack some calls, the higher for every row and for the caller. */
export function greaterOf(one?: Spend, other?: Spend): Spend | undefined {
	if (!one || !other) return one ?? other;
	return spendOf(Object.keys(one) as BudgetPeriod[], (period) => {
		const both = [one[period], other[period]].filter((totals) => totals !== undefined);
		const rows = new Map<string, number>();
		for (const [name, usd] of both.flatMap(({ rowUsd }) => Object.entries(rowUsd)))
			rows.set(name, Math.max(usd, rows.get(name) ?? 0));
		return totalsOf(rows, Math.max(...both.map(({ scopeUsd }) => scopeUsd)));
	});
}
