import type { Connection } from './connection';

/** "LLMC". It marks the file as ours, so that another program's database is never changed. */
const APPLICATION_ID = 0x4c4c4d43;

/** SQLite's `user_version`. Raised only by a migration that earlier releases cannot live with. */
export const FORMAT_VERSION = 1;

/** Append only. A released migration never changes, and `about.revision` counts those that ran. */
export const MIGRATIONS = [
	`
	-- One row. Times, here and below, are epoch ms.
	CREATE TABLE about (revision INTEGER NOT NULL, started_at INTEGER NOT NULL, dropped_up_to INTEGER);

	CREATE TABLE cells (
		chain TEXT NOT NULL, key TEXT NOT NULL, value TEXT NOT NULL, changed_at INTEGER NOT NULL,
		PRIMARY KEY (chain, key));
	CREATE INDEX cells_by_age ON cells (changed_at);

	-- The log. "node" is a hash of the node's ID, and "figures" is JSON.
	CREATE TABLE requests (
		id INTEGER PRIMARY KEY, chain TEXT NOT NULL, at INTEGER NOT NULL, node INTEGER NOT NULL,
		figures TEXT NOT NULL);
	CREATE INDEX requests_by_time ON requests (chain, at);
	CREATE INDEX requests_by_node ON requests (chain, node, at);

	-- "position" is the bytes of all answers so far, so the newest 100 MB are one range of it.
	CREATE TABLE answers (
		position INTEGER PRIMARY KEY, prompt_hash TEXT NOT NULL, source TEXT NOT NULL,
		expires_at INTEGER NOT NULL, answer TEXT NOT NULL, UNIQUE (prompt_hash, source));
	CREATE INDEX answers_by_expiry ON answers (expires_at);

	-- The known cost of a UTC day, for each row and for each caller (by the hash of its scope).
	CREATE TABLE spend (
		day INTEGER NOT NULL, chain TEXT NOT NULL, kind TEXT NOT NULL, name TEXT NOT NULL, usd REAL NOT NULL,
		PRIMARY KEY (day, chain, kind, name));`,
];

export function checkVersion(connection: Connection): void {
	const version = connection.value<number>('PRAGMA user_version') ?? 0;
	if (version <= FORMAT_VERSION) return;
	throw new Error(
		`its format is version ${version}, newer than the ${FORMAT_VERSION} that this release knows, and it was left untouched. Upgrade the package`,
	);
}

/** How many migrations have run. Throws if the file is not one that this release may write to. */
export function revisionOf(connection: Connection): number {
	if (connection.value('SELECT count(*) FROM sqlite_schema') === 0) return 0;
	if (connection.value('PRAGMA application_id') !== APPLICATION_ID) {
		throw new Error("it is another program's database, and was left untouched. Use another file");
	}
	checkVersion(connection);
	return connection.value<number>('SELECT revision FROM about') ?? 0;
}

/** Brings a file up to date, in one transaction. Any number of processes may try at once. */
export function migrate(connection: Connection): void {
	connection.transaction(() => {
		const revision = revisionOf(connection);
		if (revision >= MIGRATIONS.length) return;
		for (const migration of MIGRATIONS.slice(revision)) connection.exec(migration);
		if (revision === 0) {
			connection.query('INSERT INTO about (revision, started_at) VALUES (0, ?)', Date.now());
		}
		connection.query('UPDATE about SET revision = ?', MIGRATIONS.length);
		connection.exec(
			`PRAGMA application_id = ${APPLICATION_ID}; PRAGMA user_version = ${FORMAT_VERSION}`,
		);
	});
}
