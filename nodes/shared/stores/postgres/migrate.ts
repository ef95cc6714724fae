import { readFile } from 'node:fs/promises';
import { join } from 'node:path';
import type { Pool } from 'pg';
import { identifier, Sql, sql, tablesIn } from './sql';

const FOLDER = join(__dirname, '../../../../sql');
/** Append only. A released file never changes. */
export const MIGRATIONS = [
	'001_tables.sql',
	'002_budgets_and_state.sql',
	'003_origins_and_windows.sql',
];
/** Long enough to index a large adopted table. No request waits for it beyond its own time limit. */
const STATEMENT_TIMEOUT_MS = 300_000;

/** Raised only by a file that earlier releases cannot live with. */
export const SCHEMA_VERSION = 1;

/** What the files record of themselves, so that they can be run by hand. `revision` counts them. */
interface Applied {
	version: number | null;
	revision: number | null;
}

/** Throws if the tables are of a later release that this one cannot work with. */
export function isUpToDate({ version, revision }: Applied): boolean {
	if ((version ?? 0) <= SCHEMA_VERSION) return (revision ?? 0) >= MIGRATIONS.length;
	throw new Error(
		`its tables are at version ${version}, newer than the ${SCHEMA_VERSION} that this release knows, and were left untouched. Upgrade the package`,
	);
}

/** The first file has no column `revision`. */
const selectApplied = (schema: string): Sql => sql`
	SELECT max(version) AS version, max(coalesce(to_jsonb(line) ->> 'revision', '1')::integer) AS revision
	FROM ${tablesIn(schema).migrations} AS line`;

/** Brings a schema up to date, in one transaction. Any number of processes may try at once. */
export async function migrate(pool: Pool, schema: string): Promise<void> {
	const client = await pool.connect();
	const run = async (statement: Sql) => {
		const query = { ...statement.toQuery(), query_timeout: STATEMENT_TIMEOUT_MS };
		return (await client.query<Applied>(query)).rows;
	};
	let committed = false;
	try {
		await run(sql`BEGIN ISOLATION LEVEL READ COMMITTED`);
		await run(
			sql`SELECT pg_advisory_xact_lock(hashtext('llm-fallback-chain'), hashtext(${schema}))`,
		);
		// Whoever else uses an adopted table would queue behind our wait for it.
		await run(sql`SET LOCAL lock_timeout = '2s'`);

		// CREATE SCHEMA IF NOT EXISTS needs the right to create one even when it exists.
		const namespaces = await run(sql`SELECT FROM pg_namespace WHERE nspname = ${schema}`);
		if (namespaces.length === 0) await run(sql`CREATE SCHEMA ${identifier(schema)}`);

		const ledgers = await run(
			sql`SELECT FROM pg_tables WHERE schemaname = ${schema} AND tablename = 'llm_chain_migrations'`,
		);
		const [applied] = ledgers.length > 0 ? await run(selectApplied(schema)) : [];
		const missing = applied && isUpToDate(applied) ? [] : MIGRATIONS.slice(applied?.revision ?? 0);

		// A schema that may not be used is passed over in a search path, silently. This names the cause.
		await run(sql`SELECT to_regclass(format('%I.llm_requests', ${schema}::text))`);
		await run(sql`SET LOCAL search_path TO ${identifier(schema)}`);
		for (const file of missing) {
			await run(new Sql([await readFile(join(FOLDER, file), 'utf8')]));
		}
		await run(sql`COMMIT`);
		committed = true;
	} finally {
		// Closing the connection rolls back, even when the server has stopped answering.
		client.release(!committed);
	}
}
