import { DatabaseError } from 'pg';
import { systemClock } from '../../base/clock';
import { ALL_CHAINS, withValues, type Cell, type Change, type Update } from '../../engine/cells';
import type { Lookups, Snapshot } from '../../engine/store';
import type { Period, Stats } from '../stats';
import { TIME_LIMIT_MS } from '../storage';
import type { Batch, Database, OldRequests, Swept } from '../storage';
import { selectObstacles } from './accessQuery';
import { Batcher } from './batcher';
import { selectCell, swapCell } from './cellQueries';
import { diagnose } from './diagnose';
import { escaped, ESCAPES, UNTRANSLATABLE } from './encoding';
import { execute } from './execute';
import { logRequests, updateExecution } from './logQueries';
import { isUpToDate, migrate } from './migrate';
import type { Pool } from './pool';
import { selectSnapshot, toSnapshot, type SnapshotRow } from './snapshotQuery';
import { tablesIn, type Sql, type Tables } from './sql';
import { selectChains, selectStats } from './statsQuery';
import { deleteExpired, deleteRequests } from './sweepQueries';

/** Short of the time that the caller waits, so that it gets the server's own error. */
const STATEMENT_MS = {
	request: TIME_LIMIT_MS.request - 300,
	inspection: TIME_LIMIT_MS.inspection - 1000,
};

const MISSING_TABLE_OR_COLUMN = ['42P01', '42703'];

const codeOf = (error: unknown): string => (error instanceof DatabaseError && error.code) || '';

/** Every step is one statement, on Postgres's clock. Nothing is held while a provider is called. */
export class PostgresStore implements Database {
	readonly name = 'Postgres';
	readonly keepsPrompts = true;
	readonly writesBehind = false;
	readonly diagnose = diagnose;
	readonly notices = new Set<string>();
	private readonly tables: Tables;
	/** One read serves its whole batch. */
	private readonly reads = new Batcher(async (key: [string, Lookups?], readers: void[]) =>
		Array<Snapshot>(readers.length).fill(await this.readAndMigrate(...key)),
	);
	private readonly updates = new Batcher(this.trySwap.bind(this));
	private migration?: Promise<void>;
	/** Whether the schema was found to be up to date, and no write has failed since. */
	private isChecked = false;

	constructor(
		private readonly pool: Pool,
		private readonly schema: string,
	) {
		this.tables = tablesIn(schema);
	}

	read(chain: string, also?: Lookups): Promise<Snapshot> {
		return this.reads.add([chain, also]);
	}

	async update<T>(cell: Cell<T>, next: Update<T>): Promise<Change<T>> {
		await this.checkSchema();
		return (await this.updates.add(cell, next as Update<unknown>)) as Change<T>;
	}

	async append(entries: Batch, [characters, ...further] = ESCAPES): Promise<Snapshot> {
		await this.checkSchema();
		try {
			const statement = logRequests(this.tables, entries, systemClock.now());
			const { now, cells } = toSnapshot(await this.run(statement));
			// A statement does not see its own writes.
			const written = entries.flatMap((entry) => entry.cells);
			return { now, cells: withValues(cells, entries[0].chain, written) };
		} catch (error) {
			// Only a lone entry is escaped, so that the others of its batch stay as they are.
			if (codeOf(error) === UNTRANSLATABLE && entries.length === 1 && characters) {
				return this.append([escaped(entries[0], characters)], further);
			}
			if (diagnose(error).kind !== 'data') this.isChecked = false;
			throw error;
		}
	}

	deleteRequests(old: OldRequests): Promise<Swept> {
		return this.run(deleteRequests(this.tables, old));
	}

	deleteExpired(): Promise<Swept> {
		return this.run(deleteExpired(this.tables));
	}

	/** An inspection begins here, so the schema is checked anew. */
	async chains(): Promise<string[]> {
		await this.read(ALL_CHAINS);
		return this.run(selectChains(this.tables), STATEMENT_MS.inspection);
	}

	async stats(chain: string | undefined, period: Period): Promise<Stats> {
		await this.checkSchema();
		return this.run(selectStats(this.tables, chain, period), STATEMENT_MS.inspection);
	}

	async setExecution(requestId: string, executionId: string): Promise<void> {
		await this.run(updateExecution(this.tables, requestId, executionId));
	}

	async findProblem(): Promise<string | undefined> {
		try {
			await this.read(ALL_CHAINS);
			return (await this.run<string[]>(selectObstacles(this.schema))).join('; ') || undefined;
		} catch (error) {
			return diagnose(error).cause;
		}
	}

	async close(): Promise<void> {
		if (!this.pool.ending) await this.pool.end();
	}

	private async checkSchema(): Promise<void> {
		if (!this.isChecked) await this.read(ALL_CHAINS);
	}

	/** Every read brings the schema's version along, so a check costs no round trip. */
	private async readAndMigrate(chain: string, also?: Lookups): Promise<Snapshot> {
		const select = () => this.run<SnapshotRow>(selectSnapshot(this.tables, chain, also).prepared());
		const row = await select().catch((error: unknown) => {
			if (!MISSING_TABLE_OR_COLUMN.includes(codeOf(error))) throw error;
		});
		this.isChecked = false;
		const isReady = row && isUpToDate(row);
		if (!isReady) {
			this.migration ??= migrate(this.pool, this.schema).finally(
				() => (this.migration = undefined),
			);
			await this.migration;
		}
		this.isChecked = true;
		return toSnapshot(isReady ? row : await select());
	}

	/** A batch of pure updates goes in one swap. If it fails, another writer succeeded, and it is run again. */
	private async trySwap(cell: Cell<unknown>, updates: Array<Update<unknown>>) {
		const { now, text } = await this.run<{ now: number; text: string | null }>(
			selectCell(this.tables, cell),
		);
		const stored: unknown = text === null ? undefined : JSON.parse(text);
		let value = stored;
		const changes = updates.map((next) => {
			const before = value;
			value = next(before, now);
			return { now, before, after: value };
		});
		const isSaved = value === stored || (await this.run(swapCell(this.tables, cell, text, value)));
		return isSaved ? changes : [];
	}

	private run<T>(statement: Sql, limitMs = STATEMENT_MS.request): Promise<T> {
		return execute(this.pool, statement, limitMs);
	}
}
