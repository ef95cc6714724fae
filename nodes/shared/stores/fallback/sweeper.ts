import { LRUCache } from 'lru-cache';
import type { Clock } from '../../base/clock';
import { ALL_CHAINS, allOf, cellOf, unchanged, type Cells, type Update } from '../../engine/cells';
import type { LogEntry } from '../logEntry';
import type { Database, OldRequests } from '../storage';

const SWEEP_EVERY_MS = 60_000;
/** How often the chains that have no requests are swept too. */
const SWEEP_ALL_EVERY_MS = 3_600_000;

/** The one kind of cell that is never deleted: the log that it describes may be older. */
export const RETENTION = 'retention';

interface Retention {
	/** How long each node of a chain keeps its requests, by the node's ID. Zero is for ever. */
	keepMs: Record<string, number>;
	/** The time of the newest request that was deleted. */
	deletedUpTo?: number;
}

const retentionCell = (chain: string) => cellOf<Retention>(ALL_CHAINS, RETENTION, chain);

/** For each chain whose log has lost requests to its retention, the time of the newest. */
export const deletionsIn = (shared: Cells) =>
	allOf<Retention>(shared, RETENTION).flatMap(([chain, { deletedUpTo: upTo }]) =>
		upTo === undefined ? [] : { chain, upTo },
	);

/** A node's setting governs its own requests. Those of an unknown node stay as long as any other's. */
function oldRequestsOf(chain: string, retention?: Retention): OldRequests[] {
	const nodes = Object.entries(retention?.keepMs ?? {}).map(([nodeId, keepMs]) => ({
		chain,
		nodeId,
		keepMs: keepMs || Infinity,
	}));
	const longestMs = Math.max(...nodes.map(({ keepMs }) => keepMs));
	const shorter = nodes.filter(({ keepMs }) => keepMs < longestMs);
	return Number.isFinite(longestMs) ? [{ chain, keepMs: longestMs }, ...shorter] : shorter;
}

/** Deletes what is past its time. Writes set it off, so nothing runs while no request comes. */
export class Sweeper {
	private readonly sweptAt = new LRUCache<string, { at: number; keeping: string }>({ max: 2000 });
	private sweptAllAt = -Infinity;
	/** The chains that are left to sweep, which no request waits for. */
	private readonly backlog = new Set<string>();
	private readonly running = new Set<Promise<void>>();
	private working?: Promise<void>;
	private isClosed = false;

	constructor(
		private readonly database: Database,
		private readonly clock: Clock,
	) {}

	/** Starts a sweep if one is due, and resolves after the first batch of the entry's own chain. */
	after(entry: LogEntry): Promise<void> | undefined {
		if (this.isClosed) return undefined;
		const { chain, row, keeping } = entry;
		const id = JSON.stringify([chain, row.node_id]);
		const sweep = { at: this.clock.now(), keeping: JSON.stringify(keeping) };
		const last = this.sweptAt.get(id);
		// What is kept for a few seconds should not wait a minute to be deleted.
		const everyMs = Math.min(
			SWEEP_EVERY_MS,
			keeping.logMs || Infinity,
			keeping.answerMs || Infinity,
		);
		if (last?.keeping === sweep.keeping && sweep.at - last.at < everyMs) return undefined;
		this.sweptAt.set(id, sweep);
		const sweeping: Promise<void> = this.sweep(entry)
			.catch((error: unknown) => this.report(error))
			.finally(() => this.running.delete(sweeping));
		this.running.add(sweeping);
		return sweeping;
	}

	/** Resolves once no sweep is left that would open the database again. */
	async close(): Promise<void> {
		this.isClosed = true;
		await Promise.all(this.running);
		await this.working;
	}

	private async sweep({ chain, row: { node_id: nodeId }, keeping: { logMs } }: LogEntry) {
		await this.sweepOnce(chain, (retention) =>
			retention?.keepMs[nodeId] === logMs
				? retention
				: { ...retention, keepMs: { ...retention?.keepMs, [nodeId]: logMs } },
		);
		if (this.clock.now() - this.sweptAllAt > SWEEP_ALL_EVERY_MS) {
			this.sweptAllAt = this.clock.now();
			const { cells } = await this.database.read(ALL_CHAINS);
			for (const [other] of allOf(cells, RETENTION)) if (other !== chain) this.backlog.add(other);
		}
		this.working ??= this.workOffBacklog()
			.catch((error: unknown) => this.report(error))
			.finally(() => (this.working = undefined));
	}

	private async workOffBacklog(): Promise<void> {
		for (const chain of this.backlog) {
			if (this.isClosed) return;
			this.backlog.delete(chain);
			await this.sweepOnce(chain, unchanged);
		}
	}

	/** One batch. The retention is read anew for each, so that a raised one holds at once. */
	private async sweepOnce(chain: string, next: Update<Retention>): Promise<void> {
		const cell = retentionCell(chain);
		const { after } = await this.database.update(cell, next);
		for (const old of oldRequestsOf(chain, after)) {
			const { hasMore, upTo } = await this.database.deleteRequests(old);
			if (hasMore) this.backlog.add(chain);
			if (upTo === undefined) continue;
			await this.database.update(cell, (retention) => ({
				keepMs: retention?.keepMs ?? {},
				deletedUpTo: Math.max(upTo, retention?.deletedUpTo ?? 0),
			}));
		}
		if ((await this.database.deleteExpired()).hasMore) this.backlog.add(chain);
	}

	private report(error: unknown): void {
		const { cause } = this.database.diagnose(error);
		this.database.notices.add(`Old rows could not be removed from the store: ${cause}.`);
	}
}
