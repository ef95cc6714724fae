import { LRUCache } from 'lru-cache';
import { idOf, type Cell, type CellValue } from '../../engine/cells';
import type { Availability } from './availability';
import { Retry } from './retry';
import type { Database } from '../storage';

const MOST_CELLS = 2000;

/**
 * The cells that changed in memory while the database was down. Their values overrule the
 * database's until they are written to it, so that an outage repeats no alert and forgets no incident.
 */
export class UnsavedCells {
	private readonly cells = new LRUCache<string, CellValue>({
		max: MOST_CELLS,
	});
	private readonly retry: Retry;
	private saving?: Promise<void>;

	constructor(
		private readonly database: Database,
		private readonly availability: Availability,
	) {
		this.retry = new Retry(availability, () => this.save());
	}

	get all(): CellValue[] {
		return [...this.cells.values()];
	}

	has(cell: Cell<unknown>): boolean {
		return this.cells.size > 0 && this.cells.has(idOf(cell));
	}

	add(cell: Cell<unknown>, value: unknown): void {
		this.cells.set(idOf(cell), { cell, value });
		this.retry.renew();
		this.retry.schedule();
	}

	save(): Promise<void> {
		return (this.saving ??= this.saveAll().finally(() => (this.saving = undefined)));
	}

	async close(): Promise<void> {
		this.retry.stop();
		await this.save();
	}

	private async saveAll(): Promise<void> {
		for (const unsaved of this.all) {
			try {
				await this.database.update(unsaved.cell, () => unsaved.value);
			} catch (error) {
				const fault = this.database.diagnose(error);
				this.availability.failed(fault);
				// A value that the database refuses would be refused again.
				if (fault.kind !== 'data') break;
			}
			const id = idOf(unsaved.cell);
			if (this.cells.peek(id) === unsaved) this.cells.delete(id);
		}
		if (this.cells.size > 0) this.retry.schedule();
	}
}
