import { LRUCache } from 'lru-cache';
import type { RequestRecord, Spend } from '../engine/store';
import { chargesOf, scopeKey, spendOf } from './spend';

const DAY_MS = 86_400_000;
const MOST_CHAINS = 2000;
const MOST_SCOPES = 20_000;

/** The known cost of the current UTC day. A crowd of callers cannot push out a chain's total. */
export class MemorySpend {
	private day = 0;
	private readonly rows = new LRUCache<string, Map<string, number>>({ max: MOST_CHAINS });
	private readonly scopes = new LRUCache<string, number>({ max: MOST_SCOPES });

	add(record: RequestRecord, now: number): void {
		const chain = record.policy.chainName;
		for (const { kind, name, usd } of chargesOf(record)) {
			this.turnDay(now);
			if (kind === 'scope') {
				this.scopes.set(name + chain, (this.scopes.get(name + chain) ?? 0) + usd);
			} else {
				const rows = this.rows.get(chain) ?? new Map<string, number>();
				this.rows.set(chain, rows.set(name, (rows.get(name) ?? 0) + usd));
			}
		}
	}

	read(chain: string, scope: string | undefined, now: number): Spend {
		this.turnDay(now);
		const scopeUsd = (scope && this.scopes.get(scopeKey(scope) + chain)) || 0;
		return spendOf(this.rows.get(chain) ?? new Map<string, number>(), scopeUsd);
	}

	set(chain: string, scope: string | undefined, { rowUsd, scopeUsd }: Spend, now: number): void {
		this.turnDay(now);
		this.rows.set(chain, new Map(Object.entries(rowUsd)));
		if (scope) this.scopes.set(scopeKey(scope) + chain, scopeUsd);
	}

	private turnDay(now: number): void {
		const day = Math.floor(now / DAY_MS);
		if (day <= this.day) return;
		this.day = day;
		this.rows.clear();
		this.scopes.clear();
	}
}
