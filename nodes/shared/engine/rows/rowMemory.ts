import { LRUCache } from 'lru-cache';
import type { Clock } from '../../base/clock';
import { getOrMake } from '../../base/collections';
import { ALL_CHAINS } from '../cells';
import { Limiter } from '../limits/limiter';
import { RowSpeed, speedCell } from '../speed/rowSpeed';
import type { CellStore } from '../store';

const MOST_ROWS = 2000;

/** What this process knows of one row of one chain. Of this, only the speed is stored. */
export interface RowMemory {
	speed: RowSpeed;
	limiter: Limiter;
	/** When it last gave a valid answer, on the process's clock. */
	answeredAt: number;
	/** How many replies in a row were empty or invalid. */
	poorReplies: number;
}

const keyOf = (chain: string, circuitKey: string) => `${circuitKey} ${chain}`;

export class RowMemories {
	private readonly rows = new LRUCache<string, RowMemory>({ max: MOST_ROWS });

	constructor(private readonly clock: Clock) {}

	of(chain: string, circuitKey: string): RowMemory {
		return getOrMake(this.rows, keyOf(chain, circuitKey), () => ({
			speed: new RowSpeed(chain, circuitKey),
			limiter: new Limiter(this.clock),
			answeredAt: -Infinity,
			poorReplies: 0,
		}));
	}

	forget(chain: string, circuitKey: string): void {
		this.rows.delete(keyOf(chain, circuitKey));
	}
}

/** Deletes a row's stored speed, and its model's, which the row would otherwise take back. */
export async function forgetSpeed(
	store: CellStore,
	chain: string,
	circuitKey: string,
): Promise<void> {
	const { before } = await store.update(speedCell(chain, circuitKey), () => undefined);
	if (before?.modelKey) await store.update(speedCell(ALL_CHAINS, before.modelKey), () => undefined);
}
