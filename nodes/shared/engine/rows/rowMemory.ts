import { LRUCache } from 'lru-cache';
import type { Clock } from '../../base/clock';
import { getOrMake } from '../../base/collections';
import { digest } from '../../base/digest';
import type { Model, Row } from '../../chat/model';
import { ALL_CHAINS, unchanged, valueOf, type CellValue, type Cells } from '../cells';
import { Limiter } from '../limits/limiter';
import { RowSpeed } from '../speed/rowSpeed';
import { speedCell } from '../speed/speed';
import type { Store } from '../store';
import type { Deadline } from '../timeouts/deadline';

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
			speed: new RowSpeed(),
			limiter: new Limiter(this.clock),
			answeredAt: -Infinity,
			poorReplies: 0,
		}));
	}

	forget(chain: string, circuitKey: string): void {
		this.rows.delete(keyOf(chain, circuitKey));
	}
}

/** The same for all rows with one address, model and key, whatever their names and chains. */
const modelKeyOf = (row: Row, { server }: Model): string | undefined =>
	server === undefined ? undefined : digest([server, row.model]);

/** The rows that one request comes to. It reads their speeds from the store, and hands them back. */
export class UsedRows {
	private readonly speeds = new Map<string, RowSpeed>();

	constructor(
		private readonly chain: string,
		private readonly cells: Cells,
		private readonly parts: { memories: RowMemories; store: Store; deadline: Deadline },
	) {}

	async recall(row: Row, model: Model): Promise<RowMemory> {
		const { memories, store, deadline } = this.parts;
		const memory = memories.of(this.chain, model.circuitKey);
		const { speed: own } = memory;
		this.speeds.set(model.circuitKey, own);
		own.adopt(valueOf(this.cells, speedCell(this.chain, model.circuitKey)));

		const modelKey = own.wantsToBorrow && modelKeyOf(row, model);
		if (modelKey) {
			const reading = store.update(speedCell(ALL_CHAINS, modelKey), unchanged);
			own.borrow(modelKey, (await deadline.pausedFor(reading)).after);
		}
		return memory;
	}

	/** The speeds to store with the request's log entry, which costs no round trip of its own. */
	takeUnsaved(now: number): CellValue[] {
		return [...this.speeds].flatMap(([circuitKey, own]) => {
			const value = own.takeUnsaved(now);
			if (!value) return [];
			const cells = [speedCell(this.chain, circuitKey)];
			const { modelKey, firstToken } = value;
			if (modelKey && firstToken.answers > 0) cells.push(speedCell(ALL_CHAINS, modelKey));
			return cells.map((cell) => ({ cell, value }));
		});
	}
}

/** Deletes a row's stored speed, and its model's, which the row would otherwise take back. */
export async function forgetSpeed(store: Store, chain: string, circuitKey: string): Promise<void> {
	const { before } = await store.update(speedCell(chain, circuitKey), () => undefined);
	if (before?.modelKey) await store.update(speedCell(ALL_CHAINS, before.modelKey), () => undefined);
}
