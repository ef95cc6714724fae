import { LRUCache } from 'lru-cache';
import { systemClock, type Clock } from '../base/clock';
import { FallbackSession } from './fallbackSession';
import { Health } from './health';
import { LogBuffer } from './logBuffer';
import { MemoryStore } from './memory';
import type { Database, Purpose, Session, Storage } from './storage';

/** A database with a copy in memory, which takes over whenever the database fails. */
export class FallbackStore implements Storage {
	readonly memory = new MemoryStore();
	/** The windows that were won during an outage, of which the database knows nothing. */
	readonly windowsWonAlone = new LRUCache<string, true>({ max: 2000 });
	readonly health: Health;
	readonly buffer?: LogBuffer;

	/** A string in place of the database says why there is none. */
	constructor(
		readonly database: Database | string,
		readonly clock: Clock = systemClock,
	) {
		this.health = new Health(clock);
		if (typeof database !== 'string') this.buffer = new LogBuffer(database, this.health, clock);
	}

	open(purpose: Purpose): Session {
		return new FallbackSession(this, purpose);
	}

	/** Writes the requests that wait to be logged, and warns of those that still cannot be. */
	async close(): Promise<void> {
		await this.buffer?.close();
		const lost = this.buffer?.held.entries;
		if (lost) process.emitWarning(`Postgres is unavailable. Requests left unlogged: ${lost}.`);
	}
}
