import { LRUCache } from 'lru-cache';
import type { Clock } from '../base/clock';
import { Pacer } from './pacing/pacer';
import { Latency } from './timeouts/latency';

const MOST_ROWS = 2000;

/** What this process has seen of one row. Unlike its circuit, none of it is stored or shared. */
export interface RowHistory {
	latency: Latency;
	pacer: Pacer;
	/** When it last gave a valid answer. */
	answeredAt: number;
	/** How many replies in a row were empty or invalid. */
	poorReplies: number;
}

const keyOf = (chain: string, circuitKey: string) => `${circuitKey} ${chain}`;

export class RowHistories {
	private readonly rows = new LRUCache<string, RowHistory>({ max: MOST_ROWS });

	constructor(private readonly clock: Clock) {}

	of(chain: string, circuitKey: string): RowHistory {
		const key = keyOf(chain, circuitKey);
		const known = this.rows.get(key);
		if (known) return known;
		const pacer = new Pacer(this.clock);
		const history = { latency: new Latency(), pacer, answeredAt: -Infinity, poorReplies: 0 };
		this.rows.set(key, history);
		return history;
	}

	forget(chain: string, circuitKey: string): void {
		this.rows.delete(keyOf(chain, circuitKey));
	}
}
