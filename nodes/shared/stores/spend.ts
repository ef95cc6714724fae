import { hash } from 'node:crypto';
import type { RequestRecord, Spend } from '../engine/store';

/** What one request adds to one of a day's counters. */
export interface Charge {
	kind: 'row' | 'scope';
	name: string;
	usd: number;
}

export const DAY_MS = 86_400_000;

/** The UTC day, counted from 1970. */
export const dayOf = (time: number): number => Math.floor(time / DAY_MS);

/** A scope may be of any length, and a key may not. */
export const scopeKey = (scope: string): string => hash('sha256', scope);

/** A drill counts too: its calls are paid for. */
export function chargesOf({ attempts, policy: { cacheScope } }: RequestRecord): Charge[] {
	return attempts.flatMap(({ attempt, usage: { cost_usd: usd } }): Charge[] => {
		if (!usd || !Number.isFinite(usd)) return [];
		const ofRow = { kind: 'row', name: attempt.provider, usd } as const;
		return cacheScope ? [ofRow, { kind: 'scope', name: scopeKey(cacheScope), usd }] : [ofRow];
	});
}

/** Of two counts that may each lack some calls, the higher for every row and for the caller. */
export function greaterOf(one?: Spend, other?: Spend): Spend | undefined {
	if (!one || !other) return one ?? other;
	const rows = new Map(Object.entries(one.rowUsd));
	for (const [name, usd] of Object.entries(other.rowUsd))
		rows.set(name, Math.max(usd, rows.get(name) ?? 0));
	return spendOf(rows, Math.max(one.scopeUsd, other.scopeUsd));
}

export const spendOf = (rows: Map<string, number>, scopeUsd: number): Spend => ({
	chainUsd: [...rows.values()].reduce((sum, usd) => sum + usd, 0),
	scopeUsd,
	rowUsd: Object.fromEntries(rows),
});
