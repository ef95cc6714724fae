import { digest } from '../../base/digest';
import type { Model, Row } from '../../chat/model';
import {
	ALL_CHAINS,
	cellOf,
	unchanged,
	valueOf,
	type Cell,
	type Cells,
	type CellValue,
} from '../cells';
import type { CellStore } from '../store';
import { borrowing, UNKNOWN_SPEED, type Speed } from './speed';

const SAVE = { everyMs: 1000, firstAnswers: 20 };
/** A busy process goes by its own copy. One that has been idle for this long takes another's. */
const OUTDATED_MS = 60_000;

/** A row's is named by its circuit key. A model's is under `ALL_CHAINS`, by its model key. */
export const speedCell = (chain: string, name: string) => cellOf<Speed>(chain, 'speed', name);

/** How the calls of this process overlap, for one kind of silence. Times are on the process's clock. */
class InFlight {
	/** The one call that is being waited for, past its limit. */
	uncut?: object;
	/** The calls that are unusually silent, and that no later call has overtaken. */
	readonly overdue = new Set<object>();
	/** When the newest of the answered calls began. */
	newestAnsweredCall = -Infinity;
	missedAt = -Infinity;
}

/** This process's copy of a row's speed, and the calls that it is watching. */
export class RowSpeed {
	speed: Speed = UNKNOWN_SPEED;
	readonly inFlight = { firstToken: new InFlight(), pause: new InFlight() };
	private readonly cell: Cell<Speed>;
	private saved = { speed: UNKNOWN_SPEED, at: -Infinity };

	constructor(chain: string, circuitKey: string) {
		this.cell = speedCell(chain, circuitKey);
	}

	/**
	 * Takes the stored speed, if this process has none or an old one. Until its first answer, a row
	 * goes by what other chains know of the same address, key and model.
	 */
	async refresh(row: Row, model: Model, cells: Cells, store: CellStore): Promise<void> {
		const stored = valueOf(cells, this.cell);
		const isNew = this.speed === UNKNOWN_SPEED;
		if (stored && (isNew || stored.changedAt > this.speed.changedAt + OUTDATED_MS)) {
			this.speed = this.saved.speed = stored;
		}
		if (this.hasAnswered || !model.server) return;

		const modelKey = digest([model.server, row.model]);
		const { after: other } = await store.update(speedCell(ALL_CHAINS, modelKey), unchanged);
		if (this.hasAnswered) return;
		this.speed = other ? borrowing(this.speed, other) : { ...this.speed, modelKey };
	}

	/** The cells to write, if it is time to store the speed. `now` is the store's time. */
	takeUnsaved(now: number): CellValue[] {
		const isYoung = this.speed.firstToken.answers <= SAVE.firstAnswers;
		const isDue = isYoung || Math.abs(now - this.saved.at) >= SAVE.everyMs;
		if (this.speed === this.saved.speed || !isDue) return [];
		const value = (this.speed = { ...this.speed, changedAt: now });
		this.saved = { speed: value, at: now };
		const shared = value.modelKey && this.hasAnswered && speedCell(ALL_CHAINS, value.modelKey);
		return [{ cell: this.cell, value }, ...(shared ? [{ cell: shared, value }] : [])];
	}

	private get hasAnswered(): boolean {
		return this.speed.firstToken.answers > 0;
	}
}
