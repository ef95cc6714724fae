import { readFile } from 'node:fs/promises';
import { join } from 'node:path';
import type { Pool } from 'pg';
import { identifier, Sql, sql, tablesIn } from './sql';

const FOLDER = join(__dirname, '../../../../sql');
/** Append only. A released file never changes. */
export const MIGRATIONS = ['001_tables.sql', '002_budgets_and_state.sql'];
/** Long enough to index a large adopted table. No request waits for it beyond its own time limit. */
const STATEMENT_TIMEOUT_MS = 300_000;

/** Raised only by a file that earlier releases cannot live with. Each file records itself, so it can be run by hand. */
export const SCHEMA_VERSION = 1;

export class NewerSchemaError extends Error {
	constructor(version: number) {
		super(
			`its tables are at version ${version}, newer than the ${SCHEMA_VERSION} that this release knows, and were left untouched. Upgrade the package`,
		);
	}
}

/** Brings a schema up to date, in one transaction. Any number of processes may try at once. */
export async function migrate(pool: Pool, schema: string): Promise<void> {
	const client = await pool.connect();
	const run = async (statement: Sql) => {
		const query = { ...statement.toQuery(), query_timeout: STATEMENT_TIMEOUT_MS };
		return (await client.query<{ version: number | null }>(query)).rows;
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
		const [applied] =
			ledgers.length > 0
				? await run(sql`SELECT max(version) AS version FROM ${tablesIn(schema).migrations}`)
				: [];
		const version = applied?.version ?? 0;
		if (version > SCHEMA_VERSION) throw new NewerSchemaError(version);

		// A schema that may not be used is passed over in a search path, silently. This names the cause.
		await run(sql`SELECT to_regclass(format('%I.llm_requests', ${schema}::text))`);
		await run(sql`SET LOCAL search_path TO ${identifier(schema)}`);
		for (const file of MIGRATIONS) {
			await run(new Sql([await readFile(join(FOLDER, file), 'utf8')]));
		}
		await run(sql`COMMIT`);
		committed = true;
	} finally {
		// Closing the connection rolls back, even when the server has stopped answering.
		client.release(!committed);
	}
}
