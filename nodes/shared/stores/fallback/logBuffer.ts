import { getOrMake } from '../../base/collections';
import type { Snapshot } from '../../engine/store';
import type { Availability } from './availability';
import { bytesOf, type LogEntry } from '../logEntry';
import { Retry } from './retry';
import type { Batch, Database, Fault } from '../storage';

export const BUFFER = { entries: 10_000, bytes: 64 * 1024 * 1024 };
const BATCH = { entries: 200, bytes: 2 * 1024 * 1024 };
/** Long enough for n8n to send its response first, and for a batch's items to share a write. */
const WRITE_BEHIND_MS = 50;

/** How one try at writing an entry ended. */
export type WriteResult = { snapshot: Snapshot } | { fault: Fault };

/** One request's place in the buffer. */
export interface Pending {
	/** Of the first try. */
	result: Promise<WriteResult>;
	/** Keeps the entry for a later try, as its request waits no longer. False if the buffer is full. */
	hold(): boolean;
}

interface Queued {
	entry: LogEntry;
	settle: (result: WriteResult) => void;
	isSent?: boolean;
	isDone?: boolean;
	/** Only entries that no request waits for count against the bounds. */
	isHeld?: boolean;
	/** Whether it was in a batch that was refused, and is sent by itself to find the culprit. */
	isSuspect?: boolean;
}

function nextBatch(queue: Queued[]): Queued[] {
	let bytes = 0;
	const end = queue.findIndex(({ entry, isSuspect }, index) => {
		bytes += bytesOf(entry);
		const isFull = index === BATCH.entries || bytes > BATCH.bytes;
		return index > 0 && (isFull || isSuspect || queue[0]?.isSuspect);
	});
	return queue.slice(0, end === -1 ? undefined : end);
}

/**
 * Every request is logged through here. Each chain has one write in flight, which takes all that
 * have gathered, so a burst needs few statements. What cannot be written is held and tried again.
 */
export class LogBuffer {
	/** The entries that no request waits for. */
	readonly held = { entries: 0, bytes: 0 };
	private hasLastWriteWorked = false;
	private isClosed = false;
	private behind?: NodeJS.Timeout;
	private readonly queues = new Map<string, Set<Queued>>();
	private readonly writers = new Map<string, Promise<void>>();
	private readonly retry: Retry;

	constructor(
		private readonly database: Database,
		private readonly availability: Availability,
	) {
		this.retry = new Retry(availability, () => this.startAll());
	}

	/** All that is not written yet, by chain. */
	get batches(): Batch[] {
		return [...this.queues.values()].map((queue) => [...queue].map(({ entry }) => entry) as Batch);
	}

	/** Whether an entry that is left for later is likely to be written. */
	get canWriteLater(): boolean {
		return this.hasLastWriteWorked && !this.isClosed;
	}

	/** An entry that `isBehind` is written a moment later, or at the next `flush`. */
	add(entry: LogEntry, isBehind = false): Pending {
		const queued: Queued = { entry, settle() {} };
		const result = new Promise<WriteResult>((resolve) => (queued.settle = resolve));
		getOrMake(this.queues, entry.chain, () => new Set<Queued>()).add(queued);
		this.retry.renew();
		if (isBehind) this.behind ??= setTimeout(() => void this.flush(), WRITE_BEHIND_MS);
		else if (this.availability.backoffMs === 0) void this.start(entry.chain);
		return { result, hold: () => this.hold(queued) };
	}

	async flush(): Promise<void> {
		if (!this.behind) return;
		clearTimeout(this.behind);
		this.behind = undefined;
		await this.startAll();
	}

	/** Tries at once to write everything, whatever the outage, and then never again by itself. */
	async close(): Promise<void> {
		this.isClosed = true;
		this.retry.stop();
		clearTimeout(this.behind);
		// A write that is in flight may have been sent before the database came back.
		await Promise.all(this.writers.values());
		await this.startAll();
	}

	private hold(queued: Queued): boolean {
		if (queued.isDone) return true;
		const { held } = this;
		const bytes = bytesOf(queued.entry);
		const isFull = held.entries >= BUFFER.entries || held.bytes + bytes > BUFFER.bytes;
		if (isFull && !queued.isSent) {
			this.remove(queued);
			return false;
		}
		// A slice of a string keeps the whole alive.
		queued.entry = structuredClone(queued.entry);
		queued.isHeld = true;
		held.entries += 1;
		held.bytes += bytes;
		this.retry.schedule();
		return true;
	}

	private remove(queued: Queued): void {
		const { chain } = queued.entry;
		const queue = this.queues.get(chain);
		queue?.delete(queued);
		if (queue?.size === 0) this.queues.delete(chain);
		queued.isDone = true;
		if (!queued.isHeld) return;
		this.held.entries -= 1;
		this.held.bytes -= bytesOf(queued.entry);
	}

	private startAll(): Promise<unknown> {
		return Promise.all([...this.queues.keys()].map((chain) => this.start(chain)));
	}

	private start(chain: string): Promise<void> {
		return getOrMake(this.writers, chain, () => this.drain(chain));
	}

	private async drain(chain: string): Promise<void> {
		let fault: Fault | undefined;
		do fault = await this.write(nextBatch([...(this.queues.get(chain) ?? [])]));
		while (!fault && this.queues.has(chain));
		this.writers.delete(chain);
		if (!fault) return;
		this.availability.failed(fault);
		for (const queued of this.queues.get(chain) ?? []) queued.settle({ fault });
		this.retry.schedule();
	}

	/** Resolves to the fault that stops all writing, if there is one. */
	private async write(batch: Queued[]): Promise<Fault | undefined> {
		for (const queued of batch) queued.isSent = true;
		const result = await this.database.append(batch.map(({ entry }) => entry) as Batch).then(
			(snapshot) => ({ snapshot }),
			(error: unknown) => ({ fault: this.database.diagnose(error) }),
		);
		for (const queued of batch) queued.isSent = false;
		this.hasLastWriteWorked = 'snapshot' in result;
		if ('snapshot' in result) {
			const wasDown = this.availability.isDown;
			this.availability.wrote();
			if (wasDown) void this.startAll();
		} else if (result.fault.kind !== 'data') {
			return result.fault;
		} else if (batch.length > 1) {
			for (const queued of batch) queued.isSuspect = true;
			return undefined;
		} else {
			// A data error proves that the database is up and writable.
			this.availability.wrote();
			const { name, notices } = this.database;
			const notice = `${name} refused to log an earlier request: ${result.fault.cause}.`;
			if (batch[0]?.isHeld && notices.size === 0) notices.add(notice);
		}
		for (const queued of batch) {
			this.remove(queued);
			queued.settle(result);
		}
		return undefined;
	}
}
