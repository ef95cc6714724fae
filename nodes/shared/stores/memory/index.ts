import { LRUCache } from 'lru-cache';
import { sumBy } from '../../base/collections';
import { circuitsIn } from '../../engine/breaker/circuitCell';
import { valueOf, withValue } from '../../engine/cells';
import type { Cell, Cells, Change, Update } from '../../engine/cells';
import type { Lookups, RequestRecord, Snapshot, Spend, Store } from '../../engine/store';
import { answerOf, pickAnswer, type KeptAnswer } from '../answers';
import { toEntry, type LogEntry } from '../logEntry';
import { MemoryLog } from './log';
import { MemorySpend } from './spend';
import type { Period, Stats } from '../stats';
import type { Reports, Session, Storage } from '../storage';
import { BUDGET_IN_MEMORY } from '../warnings';

const ANSWER_BYTES = 24 * 1024 * 1024;
/** The overhead of one answer: its key, its record and the cache's bookkeeping. */
const BYTES_AROUND_AN_ANSWER = 600;
const MOST_CELLS = 30_000;
const MOST_CELLS_PER_CHAIN = 5000;
const NO_CELLS: Cells = new Map();

/** Needs no set-up, is bounded, and lives as long as its process. No method awaits, so each is atomic. */
export class MemoryStore implements Store, Reports, Storage {
	readonly log: MemoryLog;
	private readonly spend = new MemorySpend();
	/** A chain's map is replaced, never changed, so that a snapshot stays as it was taken. */
	private readonly cells = new LRUCache<string, Cells>({
		maxSize: MOST_CELLS,
		sizeCalculation: (cells) => cells.size + 1,
	});
	/** For each prompt, the newest answer of each source, newest first. */
	private readonly answers = new LRUCache<string, KeptAnswer[]>({
		maxSize: ANSWER_BYTES,
		sizeCalculation: (answers) =>
			sumBy(answers, ({ output }) => output.length * 2 + BYTES_AROUND_AN_ANSWER),
	});
	/** Beside a database, memory runs on that database's clock. */
	private skewMs = 0;

	constructor(private readonly clock: () => number = () => Date.now()) {
		this.log = new MemoryLog(clock());
	}

	open(): Session {
		return { store: this, warnings: (request) => (request?.hasBudget ? [BUDGET_IN_MEMORY] : []) };
	}

	async findProblem(): Promise<undefined> {}

	async read(chain: string, { answer, spend }: Lookups = {}): Promise<Snapshot> {
		const now = this.now();
		return {
			now,
			cells: this.cellsOf(chain),
			answer: answer && pickAnswer(this.answers.get(answer.promptHash) ?? [], answer, now),
			spend: spend && this.spend.read(chain, spend, now),
		};
	}

	async update<T>(cell: Cell<T>, next: Update<T>): Promise<Change<T>> {
		const now = this.now();
		const before = valueOf(this.cellsOf(cell.chain), cell);
		const after = next(before, now);
		if (after !== before) this.setCell(cell, after);
		return { now, before, after };
	}

	append(record: RequestRecord): Promise<Snapshot> {
		this.add(toEntry(record, 0, false));
		return this.read(record.policy.chainName);
	}

	async chains(): Promise<string[]> {
		const withCircuits = [...this.cells].flatMap(([chain, cells]) =>
			circuitsIn(cells).length > 0 ? chain : [],
		);
		return [...new Set([...this.log.chains(), ...withCircuits])].sort();
	}

	async stats(chain: string | undefined, period: Period): Promise<Stats> {
		return this.log.stats(chain, period, this.now());
	}

	async setExecution(requestId: string, executionId: string): Promise<void> {
		this.log.setExecution(requestId, executionId);
	}

	add(entry: LogEntry): void {
		const now = this.now();
		this.log.add(entry, now);
		this.spend.add(entry, now);
		for (const { cell, value } of entry.cells) this.setCell(cell, value);
		const answer = answerOf(entry, now);
		if (!answer) return;
		// A slice of a string keeps the whole alive, reasoning and all. Joining makes a copy.
		const output = ` ${answer.output}`.slice(1);
		const others = this.answers
			.get(answer.promptHash)
			?.filter((old) => old.source !== answer.source);
		this.answers.set(answer.promptHash, [{ ...answer, output }, ...(others ?? [])]);
	}

	setSnapshot(chain: string, { now, cells }: Snapshot): void {
		this.skewMs = now - this.clock();
		this.setCells(chain, cells);
	}

	setCell<T>(cell: Cell<T>, value: T | undefined): void {
		this.setCells(cell.chain, withValue(this.cellsOf(cell.chain), cell, value));
	}

	setSpend(chain: string, scope: string | undefined, spend: Spend): void {
		this.spend.set(chain, scope, spend, this.now());
	}

	private now(): number {
		return this.clock() + this.skewMs;
	}

	private cellsOf(chain: string): Cells {
		return this.cells.get(chain) ?? NO_CELLS;
	}

	private setCells(chain: string, cells: Cells): void {
		const isOver = cells.size > MOST_CELLS_PER_CHAIN;
		this.cells.set(chain, isOver ? new Map([...cells].slice(-MOST_CELLS_PER_CHAIN)) : cells);
	}
}
