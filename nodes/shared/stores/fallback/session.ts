import { TIMED_OUT, within, type Clock } from '../../base/clock';
import { seconds } from '../../base/text';
import { withValues, type Cell, type Change, type Update } from '../../engine/cells';
import type { Lookups, RequestRecord, Snapshot, Store, StoredAnswer } from '../../engine/store';
import { Countdown } from '../countdown';
import { toEntry, type LogEntry } from '../logEntry';
import { greaterOf } from '../spend';
import type { Period, Stats } from '../stats';
import { TIME_LIMIT_MS } from '../storage';
import type { Database, Fault, Purpose, Reports, Session } from '../storage';
import { storeWarnings, type SessionState } from '../warnings';
import type { MemoryStore } from '../memory';
import type { Availability } from './availability';
import type { LogBuffer, Pending, WriteResult } from './logBuffer';
import type { UnsavedCells } from './unsavedCells';
import type { Sweeper } from './sweeper';

/** A timeout shorter than this does not mark the database as down. */
const SHORTEST_OUTAGE_MS = 500;

/** What all the sessions of one database share. */
interface Shared {
	database: Database;
	memory: MemoryStore;
	availability: Availability;
	buffer: LogBuffer;
	unsaved: UnsavedCells;
	sweeper: Sweeper;
	clock: Clock;
	totalsWarning?: string;
}

const newerOf = (one?: StoredAnswer, other?: StoredAnswer) =>
	one && one.ageMs <= (other?.ageMs ?? Infinity) ? one : other;

/**
 * One request's use of a database, under one time limit. It asks the database and copies what it
 * says into memory. If the database fails, it asks memory.
 */
export class FallbackSession implements Session, Store, Reports {
	readonly store = this;
	problem?: string;
	/** Whether the database is asked no more, since each further try could cost time. */
	private hasGivenUp = false;
	private hasBudget = false;
	private log: SessionState['log'];
	private readonly notices: string[] = [];
	private timeLeftMs: number;

	constructor(
		private readonly shared: Shared,
		private readonly purpose: Purpose,
	) {
		this.timeLeftMs = TIME_LIMIT_MS[purpose];
	}

	warnings(request?: { hasBudget: boolean }): string[] {
		const { purpose, problem, log } = this;
		const { database, buffer, totalsWarning } = this.shared;
		const usesTotals = purpose === 'inspection' || request?.hasBudget;
		const warnings = [
			...database.notices,
			...this.notices,
			...storeWarnings(database.name, { purpose, problem, log, ...request }),
			...(usesTotals && totalsWarning ? [totalsWarning] : []),
		];
		database.notices.clear();
		const held = buffer.held.entries;
		if (purpose === 'request' || problem !== undefined || held === 0) return warnings;
		return [...warnings, `Requests of this process that are not in the log yet: ${held}.`];
	}

	async read(chain: string, also?: Lookups): Promise<Snapshot> {
		const { memory, buffer } = this.shared;
		this.hasBudget ||= also?.spend !== undefined;
		// A usual request needs nothing from the log, so it lets the writes gather.
		if (also?.answer || also?.spend || this.purpose === 'inspection') await buffer.flush();
		const isLogBehind = buffer.held.entries > 0;
		const stored = await this.ask((database) => database.read(chain, also));
		if (!stored) return memory.read(chain, also);

		// What was answered or spent during an outage may be in memory only.
		const snapshot = this.copy(chain, stored);
		const remembered = await memory.read(chain, also);
		const spend = isLogBehind ? greaterOf(stored.spend, remembered.spend) : stored.spend;
		if (spend) memory.setSpend(chain, also?.spend?.scope, spend);
		return { ...snapshot, spend, answer: newerOf(stored.answer, remembered.answer) };
	}

	async update<T>(cell: Cell<T>, next: Update<T>): Promise<Change<T>> {
		const { memory, unsaved, buffer } = this.shared;
		await buffer.flush();
		const stored = unsaved.has(cell)
			? undefined
			: await this.ask((database) => database.update(cell, next));
		const change = stored ?? (await memory.update(cell, next));
		if (stored) memory.setCell(cell, stored.after);
		else if (change.after !== change.before) unsaved.add(cell, change.after);
		return change;
	}

	async append(record: RequestRecord): Promise<Snapshot> {
		const { database, memory, buffer, availability, clock } = this.shared;
		const entry = toEntry(record, clock.now(), database.keepsPrompts);
		memory.add(entry);

		const isBehind = this.mayWriteBehind;
		const pending = buffer.add(entry, isBehind);
		if (isBehind) {
			void pending.result.then((result) => this.afterWrite(entry, pending, result));
			return memory.read(entry.chain);
		}

		const { backoffCause } = availability;
		const result =
			backoffCause === undefined
				? await this.wait(pending.result)
				: { fault: { kind: 'down', cause: backoffCause } satisfies Fault };
		const snapshot = 'snapshot' in result ? this.copy(entry.chain, result.snapshot) : undefined;
		await this.afterWrite(entry, pending, result);
		return snapshot ?? memory.read(entry.chain);
	}

	async chains(): Promise<string[]> {
		await this.shared.buffer.flush();
		return (await this.ask((database) => database.chains())) ?? this.shared.memory.chains();
	}

	async stats(chain: string | undefined, period: Period): Promise<Stats> {
		const { memory, buffer } = this.shared;
		await buffer.flush();
		const stats = await this.ask((database) => database.stats(chain, period));
		return stats ? memory.log.withMessages(stats) : memory.stats(chain, period);
	}

	async setExecution(requestId: string, executionId: string): Promise<void> {
		await this.shared.buffer.flush();
		await this.ask((database) => database.setExecution(requestId, executionId));
	}

	private copy(chain: string, { now, cells }: Snapshot): Snapshot {
		const snapshot = { now, cells: withValues(cells, chain, this.shared.unsaved.all) };
		this.shared.memory.setSnapshot(chain, snapshot);
		return snapshot;
	}

	/** A budget's cost must be counted before its reservation goes, and a known fault must reach the item. */
	private get mayWriteBehind(): boolean {
		const { database, buffer } = this.shared;
		const isUsual = this.purpose === 'request' && !this.hasBudget && this.problem === undefined;
		return isUsual && database.writesBehind && buffer.canWriteLater;
	}

	private async afterWrite(entry: LogEntry, pending: Pending, result: WriteResult): Promise<void> {
		if ('snapshot' in result) {
			this.log = 'logged';
			await this.tidyUp(entry);
		} else if (result.fault.kind === 'data') {
			this.notices.push(
				`${this.shared.database.name} refused this request's data: ${result.fault.cause}. This request was not logged.`,
			);
		} else {
			this.failed(result.fault);
			this.log = pending.hold() ? 'held' : 'dropped';
		}
	}

	/** The request is logged by now, so running out of time here is no fault. */
	private async tidyUp(entry: LogEntry): Promise<void> {
		const { unsaved, sweeper } = this.shared;
		const sweep = sweeper.after(entry);
		if (sweep || unsaved.all.length > 0)
			await this.inTimeLeft(Promise.all([unsaved.save(), sweep]));
	}

	/** Undefined once the database has failed. An inspection ignores a backoff, and starts none. */
	private async ask<T>(call: (database: Database) => Promise<T>): Promise<T | undefined> {
		const { database, availability } = this.shared;
		const isRequest = this.purpose === 'request';
		const cause = isRequest ? availability.backoffCause : undefined;
		if (cause !== undefined) this.failed({ kind: 'down', cause });
		if (this.hasGivenUp) return undefined;

		const calling = call(database).then(
			(value) => {
				availability.answered();
				return { value };
			},
			(error: unknown) => {
				const fault = database.diagnose(error);
				if (isRequest) availability.failed(fault);
				return { fault };
			},
		);
		const result = await this.wait(calling);
		if ('value' in result) return result.value;
		this.failed(result.fault);
		return undefined;
	}

	private failed({ kind, cause }: Fault): void {
		this.problem ??= cause;
		this.hasGivenUp ||= kind !== 'local';
	}

	/** The work's result, or the fault of its taking too long. */
	private async wait<T extends object>(work: Promise<T>): Promise<T | { fault: Fault }> {
		const { availability } = this.shared;
		const [limitMs, answers] = [this.timeLeftMs, availability.answers];
		const result = await this.inTimeLeft(work);
		if (result !== TIMED_OUT) return result;

		// A database that has answered others meanwhile is not down: a burst has filled our own pool.
		const isDown = availability.answers === answers && limitMs >= SHORTEST_OUTAGE_MS;
		const cause = `it timed out, with no answer within ${seconds(TIME_LIMIT_MS[this.purpose])}`;
		const fault = { kind: isDown ? 'down' : 'busy', cause } as const;
		if (this.purpose === 'request') availability.failed(fault);
		return { fault };
	}

	private async inTimeLeft<T>(work: Promise<T>): Promise<T | typeof TIMED_OUT> {
		const { clock } = this.shared;
		const [startedAt, limitMs] = [clock.now(), this.timeLeftMs];
		const countdown = new Countdown(limitMs);
		const result = await within(countdown.tick, { clock }, () => work);
		const leftMs = Math.max(countdown.leftMs, limitMs - (clock.now() - startedAt));
		// Not `-=`: calls that run side by side spend the same time.
		this.timeLeftMs = Math.min(this.timeLeftMs, leftMs);
		return result;
	}
}
