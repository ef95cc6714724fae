import { systemClock, type Clock } from '../../base/clock';
import { Availability } from './availability';
import { LogBuffer } from './logBuffer';
import { MemoryStore } from '../memory';
import { FallbackSession } from './session';
import type { Database, Purpose, Session, Storage } from '../storage';
import { Sweeper } from './sweeper';
import { UnsavedCells } from './unsavedCells';
import { storeWarnings } from '../warnings';

/** A database with a copy in memory, which takes over whenever the database fails. */
export class FallbackStore implements Storage {
	/** A warning for wherever a total counts: a request with a budget, and an inspection. */
	readonly totalsWarning?: string;
	readonly memory = new MemoryStore();
	readonly availability: Availability;
	readonly buffer: LogBuffer;
	readonly unsaved: UnsavedCells;
	readonly sweeper: Sweeper;

	constructor(
		readonly database: Database,
		readonly clock: Clock = systemClock,
	) {
		this.availability = new Availability(clock);
		this.buffer = new LogBuffer(database, this.availability);
		this.unsaved = new UnsavedCells(database, this.availability);
		this.sweeper = new Sweeper(database, clock);
	}

	open(purpose: Purpose): Session {
		return new FallbackSession(this, purpose);
	}

	findProblem(): Promise<string | undefined> {
		return this.database.findProblem();
	}

	/** Writes what waits to be written, and warns of the requests that still cannot be. */
	async close(): Promise<void> {
		await Promise.all([this.buffer.close(), this.unsaved.close(), this.sweeper.close()]);
		await this.database.close();
		const lost = this.buffer.held.entries;
		if (lost === 0) return;
		process.emitWarning(`${this.database.name} is unavailable. Requests left unlogged: ${lost}.`);
	}
}

/** Stands in for a database that cannot even be tried: memory serves, and every item says why. */
export function withoutDatabase(name: string, problem: string): Storage {
	const store = new MemoryStore();
	return {
		findProblem: async () => problem,
		open: (purpose) => ({
			store,
			problem,
			warnings: (request) => storeWarnings(name, { purpose, problem, ...request }),
		}),
	};
}
