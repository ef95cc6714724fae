import { LRUCache } from 'lru-cache';
import type { Spend } from '../engine/store';
import type { LogEntry } from './logEntry';
import { dayOf, scopeKey, spendOf } from './spend';

const MOST_CHAINS = 2000;
const MOST_SCOPES = 20_000;

/** The day is part of the key, so a clock that jumps and comes back finds each day's own total. */
const keyOf = (chain: string, now: number, scope = ''): string => `${dayOf(now)} ${scope} ${chain}`;

/** The known cost of each UTC day. A crowd of callers cannot push out a chain's total. */
export class MemorySpend {
	private readonly rows = new LRUCache<string, Map<string, number>>({ max: MOST_CHAINS });
	private readonly scopes = new LRUCache<string, number>({ max: MOST_SCOPES });

	add({ chain, row }: LogEntry, now: number): void {
		for (const { kind, name, usd } of row.charges) {
			if (kind === 'scope') {
				const key = keyOf(chain, now, name);
				this.scopes.set(key, (this.scopes.get(key) ?? 0) + usd);
			} else {
				const rows = this.rows.get(keyOf(chain, now)) ?? new Map<string, number>();
				this.rows.set(keyOf(chain, now), rows.set(name, (rows.get(name) ?? 0) + usd));
			}
		}
	}

	read(chain: string, scope: string | undefined, now: number): Spend {
		const scopeUsd = (scope && this.scopes.get(keyOf(chain, now, scopeKey(scope)))) || 0;
		return spendOf(this.rows.get(keyOf(chain, now)) ?? new Map<string, number>(), scopeUsd);
	}

	set(chain: string, scope: string | undefined, { rowUsd, scopeUsd }: Spend, now: number): void {
		this.rows.set(keyOf(chain, now), new Map(Object.entries(rowUsd)));
		if (scope) this.scopes.set(keyOf(chain, now, scopeKey(scope)), scopeUsd);
	}
}
