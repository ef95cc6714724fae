import { chmodSync, existsSync, mkdirSync, renameSync, statSync, writeFileSync } from 'node:fs';
import { dirname } from 'node:path';
import { sleep, systemClock } from '../../base/clock';
import { Connection, type Driver } from './connection';
import { isLocked, isReadOnly, isRuined } from './diagnose';
import { checkVersion, migrate, MIGRATIONS, revisionOf } from './schema';

/** Other processes of ours hold the lock for a millisecond. Whoever holds it this long is not waited for. */
const LONGEST_LOCK_MS = 500;
const LOCK_POLL_MS = 2;
/** SQLite's two side files, and the file itself. */
const SUFFIXES = ['-wal', '-shm', ''];
const OWNER_ONLY = { file: 0o600, folder: 0o700 };

/**
 * A commit reaches the operating system at once, so it survives a kill, and it does not wait for
 * the disk. Deleted answers are overwritten.
 */
const SETTINGS = `
	PRAGMA journal_mode = WAL; PRAGMA synchronous = NORMAL;
	PRAGMA journal_size_limit = ${8 * 1024 * 1024}; PRAGMA secure_delete = ON`;

const inodeOf = (path: string) => statSync(path, { bigint: true, throwIfNoEntry: false })?.ino;

/** The store's file. It is opened on first use, and again if it has been replaced or found ruined. */
export class SqliteFile {
	/** Called with the place to which a ruined file was moved. */
	onSetAside?: (newPath: string) => void;
	private connection?: Connection;
	private inode?: bigint;
	/** Whether a lock outlasted the wait, and nothing has been written since. */
	private isStuck = false;
	private isBlocking = false;

	constructor(
		private readonly driver: Driver,
		readonly path: string,
	) {}

	/** SQLite's own wait for a lock would stop the whole process, so this tries again on a timer. */
	async read<T>(work: (connection: Connection) => T): Promise<T> {
		const until = systemClock.now() + LONGEST_LOCK_MS;
		while (true) {
			try {
				return this.onSoundFile(work);
			} catch (error) {
				if (!isLocked(error)) throw error;
				this.isStuck ||= systemClock.now() >= until;
				if (this.isStuck) throw error;
			}
			if (this.isBlocking)
				Atomics.wait(new Int32Array(new SharedArrayBuffer(4)), 0, 0, LOCK_POLL_MS);
			else await sleep(LOCK_POLL_MS, { clock: systemClock });
		}
	}

	write<T>(work: (connection: Connection) => T): Promise<T> {
		return this.read((connection) => this.inTransaction(connection, () => work(connection)));
	}

	inTransaction<T>(connection: Connection, work: () => T): T {
		return connection.transaction(() => {
			this.isStuck = false;
			// A later release may have migrated the file since it was opened.
			checkVersion(connection);
			return work();
		});
	}

	/** At exit no timer runs, so the process itself waits for a lock, one last time. */
	blockOnLocks(): void {
		this.isBlocking = true;
		this.isStuck = false;
	}

	close(): void {
		this.connection?.close();
		this.connection = undefined;
	}

	private onSoundFile<T>(work: (connection: Connection) => T): T {
		try {
			return work(this.open());
		} catch (error) {
			// SQLite opens a file that it cannot write for reading, and would never try again.
			if (isReadOnly(error)) this.close();
			if (!isRuined(error)) throw error;
			this.setAside();
			return work(this.open());
		}
	}

	private open(): Connection {
		if (this.connection && this.inode === inodeOf(this.path)) return this.connection;
		this.close();
		this.create();
		this.inode = inodeOf(this.path);
		const connection = new Connection(this.driver, this.path);
		try {
			const revision = revisionOf(connection);
			this.makePrivate();
			connection.exec(SETTINGS);
			if (revision < MIGRATIONS.length) migrate(connection);
		} catch (error) {
			connection.close();
			throw error;
		}
		return (this.connection = connection);
	}

	/** An existing file is not opened here: closing it would drop every lock that this process has on it. */
	private create(): void {
		mkdirSync(dirname(this.path), { recursive: true, mode: OWNER_ONLY.folder });
		try {
			writeFileSync(this.path, '', { flag: 'wx', mode: OWNER_ONLY.file });
		} catch (error) {
			if (!existsSync(this.path)) throw error;
		}
	}

	/** A file that was restored from a backup may be open to others. */
	private makePrivate(): void {
		for (const suffix of SUFFIXES) {
			const { mode = 0 } = statSync(this.path + suffix, { throwIfNoEntry: false }) ?? {};
			if (mode & 0o077) chmodSync(this.path + suffix, OWNER_ONLY.file);
		}
	}

	private setAside(): void {
		// Another process may have done it already.
		if (this.inode !== inodeOf(this.path)) return;
		const newPath = `${this.path}.ruined-${new Date().toISOString().replaceAll(':', '-')}`;
		for (const suffix of SUFFIXES) {
			if (existsSync(this.path + suffix)) renameSync(this.path + suffix, newPath + suffix);
		}
		this.onSetAside?.(newPath);
	}
}
