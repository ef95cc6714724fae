import { resolve } from 'node:path';
import { FallbackStore, withoutDatabase } from './fallback';
import { EMBEDDED, SqliteStore } from './sqlite';
import { loadDriver } from './sqlite/connection';
import type { Storage } from './storage';

const NO_DRIVER = `it needs Node 22.13 or later, and this is Node ${process.versions.node}. Upgrade Node, or choose another store`;

const open = new Set<EmbeddedStore>();

/** n8n never closes a store, but `exit` fires, and SQLite can write during it. */
function saveAll(): void {
	for (const { database, buffer, unsaved } of open) {
		database.file.blockOnLocks();
		void Promise.allSettled([
			...buffer.batches.map((batch) => database.append(batch)),
			...unsaved.all.map(({ cell, value }) => database.update(cell, () => value)),
		]);
	}
}

class EmbeddedStore extends FallbackStore {
	constructor(
		override readonly database: SqliteStore,
		override readonly totalsWarning?: string,
	) {
		super(database);
		if (open.size === 0) process.on('exit', saveAll);
		open.add(this);
	}

	override async close(): Promise<void> {
		await super.close();
		open.delete(this);
		if (open.size === 0) process.off('exit', saveAll);
	}
}

/** The store in one SQLite file, which is made on first use. */
export function embeddedStorage(path: string, totalsWarning?: string): Storage {
	const driver = loadDriver();
	if (!driver) return withoutDatabase(EMBEDDED, NO_DRIVER);
	return new EmbeddedStore(new SqliteStore(driver, resolve(path)), totalsWarning);
}
