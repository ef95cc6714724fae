import { getOrMake } from '../../base/collections';

type Value = string | number | null;

/** What is used of `node:sqlite`, which the types of Node 20 lack. */
interface Statement {
	all(...values: Value[]): unknown[];
}

interface DatabaseSync {
	exec(sql: string): void;
	prepare(sql: string): Statement;
	close(): void;
}

export interface Driver {
	DatabaseSync: new (path: string) => DatabaseSync;
}

/** Undefined before Node 22.13. It is loaded late, since Node 22 prints a warning when it is. */
export const loadDriver = () => process.getBuiltinModule('node:sqlite') as Driver | undefined;

/** An open SQLite database. Every call is synchronous, and each statement is prepared once. */
export class Connection {
	private readonly database: DatabaseSync;
	private readonly statements = new Map<string, Statement>();
	private readonly results = new Map<string, unknown>();
	/** SQLite changes it whenever another connection commits. */
	private dataVersion?: number;

	constructor({ DatabaseSync }: Driver, path: string) {
		this.database = new DatabaseSync(path);
	}

	/** Runs any number of statements that take no values. */
	exec(sql: string): void {
		this.database.exec(sql);
	}

	query<Row = never>(sql: string, ...values: Value[]): Row[] {
		const statement = getOrMake(this.statements, sql, () => this.database.prepare(sql));
		return statement.all(...values) as Row[];
	}

	/** The first value of the first row. */
	value<T>(sql: string, ...values: Value[]): T | undefined {
		const [row = {}] = this.query<Record<string, T>>(sql, ...values);
		return Object.values<T>(row)[0];
	}

	/** Reuses what `read` gave until the file changes. In a transaction, it must come after the last write. */
	cached<T>(key: string, read: () => T): T {
		const dataVersion = this.value<number>('PRAGMA data_version');
		if (dataVersion !== this.dataVersion) this.results.clear();
		this.dataVersion = dataVersion;
		return getOrMake(this.results, key, read) as T;
	}

	/** Takes the write lock first, so that what `work` reads still holds when it writes. */
	transaction<T>(work: () => T): T {
		this.exec('BEGIN IMMEDIATE');
		this.results.clear();
		try {
			const result = work();
			this.exec('COMMIT');
			return result;
		} catch (error) {
			this.rollBack();
			throw error;
		}
	}

	close(): void {
		this.database.close();
	}

	private rollBack(): void {
		this.results.clear();
		try {
			this.exec('ROLLBACK');
		} catch {
			// After some errors, such as a full disk, SQLite has rolled back already.
		}
	}
}
