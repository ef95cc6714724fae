import { resolve } from 'node:path';
import { FallbackStore, withoutDatabase } from './fallback';
import { EMBEDDED, SqliteStore } from './sqlite';
import { loadDriver } from './sqlite/connection';
import type { Storage } from './storage';

const NO_DRIVER = `it needs Node 22.13 or later, and this is Node ${process.versions.node}. Upgrade Node, or choose another store`;

const open = new Set<FallbackStore>();

/** n8n has no shutdown hook, but `exit` fires, and SQLite can write during it. */
function saveAll(): void {
	for (const storage of open) storage.saveAtExit();
}

/** The store in one SQLite file, which is made on first use. */
export function embeddedStorage(path: string): Storage {
	const driver = loadDriver();
	if (!driver) return withoutDatabase(EMBEDDED, NO_DRIVER);

	const storage = new FallbackStore(new SqliteStore(driver, resolve(path)));
	if (open.size === 0) process.on('exit', saveAll);
	open.add(storage);
	return {
		open: (purpose) => storage.open(purpose),
		findProblem: () => storage.findProblem(),
		async close() {
			await storage.close();
			open.delete(storage);
			if (open.size === 0) process.off('exit', saveAll);
		},
	};
}
