import { setImmediate as nextPass } from 'node:timers/promises';
import { systemClock } from '../../base/clock';
import type { Cell, Change, Update } from '../../engine/cells';
import type { Lookups, Snapshot } from '../../engine/store';
import { pickAnswer } from '../answers';
import type { Period, Stats } from '../stats';
import type { Batch, Database, Fault, OldRequests, Swept } from '../storage';
import type { Connection, Driver } from './connection';
import { causeOf } from './diagnose';
import { SqliteFile } from './file';
import { readChains, readStats } from './reports';
import { FORMAT_VERSION } from './schema';
import { deleteExpired, deleteRequests } from './sweep';
import { SweepClock } from './sweepClock';
import * as tables from './tables';

export const EMBEDDED = 'The embedded store';

/** Room for over a million requests. The answers have a tenth of it. */
const MOST_BYTES = 1_000_000_000;
const SHARE_OF_ANSWERS = 0.1;

/** Everything in one SQLite file. Unless the file is locked, a call has done its work when it returns. */
export class SqliteStore implements Database {
	readonly name = EMBEDDED;
	readonly keepsPrompts = false;
	readonly writesBehind = true;
	readonly notices = new Set<string>();
	readonly file: SqliteFile;
	private readonly sweepClock = new SweepClock();

	constructor(
		driver: Driver,
		path: string,
		private readonly mostBytes = MOST_BYTES,
	) {
		this.file = new SqliteFile(driver, path);
		this.file.onSetAside = (newPath) =>
			this.notices.add(
				`The embedded store's file was damaged, and has been set aside as ${newPath}. The log, the circuits and the budgets begin again in a new file.`,
			);
	}

	read(chain: string, { answer, spend }: Lookups = {}): Promise<Snapshot> {
		return this.file.read((connection) => {
			const now = Date.now();
			return {
				now,
				cells: tables.readCells(connection, chain),
				answer:
					answer && pickAnswer(tables.readAnswers(connection, answer.promptHash), answer, now),
				spend: spend && tables.readSpend(connection, chain, spend, now),
			};
		});
	}

	update<T>(cell: Cell<T>, next: Update<T>): Promise<Change<T>> {
		const changeOn = (connection: Connection) => {
			const [now, before] = [Date.now(), tables.readCell(connection, cell)];
			return { now, before, after: next(before, now) };
		};
		return this.file.read((connection) => {
			// An update that changes nothing needs no lock.
			const trial = changeOn(connection);
			if (trial.after === trial.before) return trial;
			return this.file.inTransaction(connection, () => {
				const change = changeOn(connection);
				if (change.after !== change.before) tables.writeCell(connection, cell, change.after);
				return change;
			});
		});
	}

	append(entries: Batch): Promise<Snapshot> {
		return this.file.write((connection) => {
			const now = Date.now();
			for (const entry of entries) {
				// A request that had to wait is dated back to when it was answered.
				const at = now - Math.floor(systemClock.now() - entry.at);
				tables.writeRequest(connection, entry, at);
				tables.writeAnswer(connection, entry, at, this.mostBytes * SHARE_OF_ANSWERS);
			}
			return { now, cells: tables.readCells(connection, entries[0].chain) };
		});
	}

	deleteRequests(old: OldRequests): Promise<Swept> {
		return this.sweep((connection, now) => deleteRequests(connection, old, now));
	}

	deleteExpired(): Promise<Swept> {
		return this.sweep((connection, now) => deleteExpired(connection, now, this.mostBytes));
	}

	chains(): Promise<string[]> {
		return readChains(this.file);
	}

	stats(chain: string | undefined, period: Period): Promise<Stats> {
		return readStats(this.file, chain, period);
	}

	setExecution(requestId: string, executionId: string): Promise<void> {
		return this.file.write((connection) =>
			tables.writeExecution(connection, requestId, executionId),
		);
	}

	diagnose(error: unknown): Fault {
		return { kind: 'local', cause: causeOf(error, this.file.path) };
	}

	/** Rewrites one value, since only a write finds a full disk. */
	findProblem(): Promise<string | undefined> {
		return this.file
			.write((connection) => connection.exec(`PRAGMA user_version = ${FORMAT_VERSION}`))
			.then(
				() => undefined,
				(error: unknown) => this.diagnose(error).cause,
			);
	}

	async close(): Promise<void> {
		this.file.close();
	}

	private async sweep(batch: (connection: Connection, now: number) => Swept): Promise<Swept> {
		await nextPass();
		return this.file.write((connection) => batch(connection, this.sweepClock.now()));
	}
}
