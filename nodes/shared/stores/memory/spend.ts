import { LRUCache } from 'lru-cache';
import { getOrMake } from '../../base/collections';
import { PERIODS, startOf, type BudgetPeriod } from '../../engine/budgets/periods';
import type { Spend, SpendQuery } from '../../engine/store';
import type { LogEntry } from '../logEntry';
import { scopeKey, spendOf, totalsOf } from '../spend';

const MOST_CHAINS = 2000 * PERIODS.length;
const MOST_SCOPES = 20_000 * PERIODS.length;

/** The period's start is part of the key, so a clock that jumps and comes back finds each total again. */
const keyOf = (chain: string, period: BudgetPeriod, now: number, scope = ''): string =>
	`${period} ${startOf(period, now)} ${scope} ${chain}`;

/** The spend of each day and each month. A crowd of callers cannot push out a chain's total. */
export class MemorySpend {
	private readonly rows = new LRUCache<string, Map<string, number>>({ max: MOST_CHAINS });
	private readonly scopes = new LRUCache<string, number>({ max: MOST_SCOPES });

	add({ chain, row }: LogEntry, now: number): void {
		for (const { kind, name, usd } of row.charges) {
			for (const period of PERIODS) {
				if (kind === 'scope') {
					const key = keyOf(chain, period, now, name);
					this.scopes.set(key, (this.scopes.get(key) ?? 0) + usd);
				} else {
					const rows = getOrMake(
						this.rows,
						keyOf(chain, period, now),
						() => new Map<string, number>(),
					);
					rows.set(name, (rows.get(name) ?? 0) + usd);
				}
			}
		}
	}

	read(chain: string, { scope, periods }: SpendQuery, now: number): Spend {
		return spendOf(periods, (period) => {
			const rows = this.rows.get(keyOf(chain, period, now)) ?? new Map<string, number>();
			const scopeUsd = scope && this.scopes.get(keyOf(chain, period, now, scopeKey(scope)));
			return totalsOf(rows, scopeUsd || 0);
		});
	}

	set(chain: string, scope: string | undefined, spend: Spend, now: number): void {
		for (const period of PERIODS) {
			const totals = spend[period];
			if (!totals) continue;
			this.rows.set(keyOf(chain, period, now), new Map(Object.entries(totals.rowUsd)));
			if (scope) this.scopes.set(keyOf(chain, period, now, scopeKey(scope)), totals.scopeUsd);
		}
	}
}
