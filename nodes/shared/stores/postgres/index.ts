import { DatabaseError } from 'pg';
import { NEW_CIRCUIT, type Circuit, type CircuitUpdate } from '../../engine/breaker/circuit';
import type {
	AnswerQuery,
	CircuitId,
	ChainState,
	Spend,
	StateChange,
	StateUpdate,
	StoredAnswer,
	Transition,
	WindowClaim,
} from '../../engine/store';
import type { Stats } from '../stats';
import { TIME_LIMIT_MS, type Batch, type Database } from '../storage';
import { selectObstacles } from './accessQuery';
import { sharedReads, sharedUpdates, type Cell } from './batches';
import {
	resetCircuits,
	selectAnswer,
	selectChainState,
	swapCircuit,
	type ChainStateRow,
} from './circuitQueries';
import { diagnose } from './diagnose';
import { execute } from './execute';
import { LogWriter } from './logWriter';
import { migrate, NewerSchemaError, SCHEMA_VERSION } from './migrate';
import type { Pool } from './pool';
import { selectSpend } from './spendQueries';
import { tablesIn, type Sql, type Tables } from './sql';
import { readStateCell } from './stateQueries';
import { selectChains, selectStats } from './statsQuery';
import { claimWindow, shortenWindow } from './windowQueries';

/** Short of the time that the caller waits, so that it hears the server's own word. */
const STATEMENT_MS = {
	request: TIME_LIMIT_MS.request - 300,
	inspection: TIME_LIMIT_MS.inspection - 1000,
};

const NO_SPEND = { chainUsd: 0, scopeUsd: 0, rowUsd: {} };

function unlessTablesAreMissing(error: unknown): undefined {
	if (!(error instanceof DatabaseError && ['42P01', '42703'].includes(error.code ?? '')))
		throw error;
}

const toChainState = ({ now, circuits, incident }: ChainStateRow): ChainState => ({
	now,
	incident: incident ?? undefined,
	circuits: new Map(circuits?.map((stored) => [stored.key, stored])),
});

/** Every step is one statement, on Postgres's clock. Nothing is held while a provider is called. */
export class PostgresStore implements Database {
	readonly diagnose = diagnose;
	private readonly tables: Tables;
	private readonly log: LogWriter;
	private readonly chains = sharedReads((chain: string) => this.selectChain(chain));
	private readonly spends = sharedReads(([chain, scope]: [string, string | undefined]) =>
		this.value<Spend>(selectSpend(this.tables, chain, scope)),
	);
	private readonly circuits = sharedUpdates(([chain, id]: [string, CircuitId]) =>
		this.readCircuit(chain, id),
	);
	private readonly states = sharedUpdates(([chain, name]: [string, string]) =>
		readStateCell(this.value, this.tables, chain, name),
	);
	private migration?: Promise<void>;
	/** Whether the schema was found to be ours, and no write has failed since. */
	private isChecked = false;

	constructor(
		private readonly pool: Pool,
		private readonly schema: string,
	) {
		this.tables = tablesIn(schema);
		this.log = new LogWriter(this.tables, this.value);
	}

	readChain(chain: string): Promise<ChainState> {
		return this.chains.add(chain);
	}

	/** Missing tables hold no answer; `readChain`, which runs beside this, creates them. */
	findAnswer(query: AnswerQuery): Promise<StoredAnswer | undefined> {
		return this.value<StoredAnswer>(selectAnswer(this.tables, query)).catch(unlessTablesAreMissing);
	}

	updateCircuit(chain: string, id: CircuitId, next: CircuitUpdate): Promise<Transition> {
		return this.circuits.add([chain, id], next);
	}

	async write(entries: Batch): Promise<ChainState> {
		if (!this.isChecked) await this.readChain(entries[0].chain);
		try {
			return toChainState(await this.log.write(entries));
		} catch (error) {
			if (diagnose(error).kind !== 'data') this.isChecked = false;
			throw error;
		}
	}

	updateState<T>(chain: string, name: string, next: StateUpdate<T>) {
		return this.states.add([chain, name], next as StateUpdate<unknown>) as Promise<StateChange<T>>;
	}

	/** Missing tables hold no spend. */
	async readSpend(chain: string, scope: string | undefined): Promise<Spend> {
		return (await this.spends.add([chain, scope]).catch(unlessTablesAreMissing)) ?? NO_SPEND;
	}

	claimWindow(chain: string, name: string, lengthMs: number): Promise<WindowClaim> {
		return this.value(claimWindow(this.tables, chain, name, lengthMs));
	}

	shortenWindow(chain: string, name: string, lengthMs: number, heldBack: number): Promise<void> {
		return this.value(shortenWindow(this.tables, chain, name, lengthMs, heldBack));
	}

	/** An inspection begins here, so the tables may have to be made first. */
	async listChains(): Promise<string[]> {
		await this.readChain('');
		return this.value(selectChains(this.tables), STATEMENT_MS.inspection);
	}

	stats(chain: string | undefined, periodMs: number): Promise<Stats> {
		return this.value(selectStats(this.tables, chain, periodMs), STATEMENT_MS.inspection);
	}

	reset(chain: string, provider?: string): Promise<void> {
		return this.value(resetCircuits(this.tables, chain, provider));
	}

	async findProblem(): Promise<string | undefined> {
		try {
			await this.readChain('');
			return (await this.value<string[]>(selectObstacles(this.schema))).join('; ') || undefined;
		} catch (error) {
			return diagnose(error).cause;
		}
	}

	takeNotices(): string[] {
		const notices = [...this.log.notices];
		this.log.notices.clear();
		return notices;
	}

	/** Every use of the store begins here, so this is where the schema is looked after. */
	private async selectChain(chain: string): Promise<ChainState> {
		const select = () => this.value<ChainStateRow>(selectChainState(this.tables, chain).prepared());
		const row = await select().catch(unlessTablesAreMissing);
		const version = row?.version ?? 0;
		this.isChecked = version === SCHEMA_VERSION;
		if (version > SCHEMA_VERSION) throw new NewerSchemaError(version);
		if (row && this.isChecked) return toChainState(row);

		this.migration ??= migrate(this.pool, this.schema).finally(() => (this.migration = undefined));
		await this.migration;
		this.isChecked = true;
		return toChainState(await select());
	}

	private async readCircuit(chain: string, id: CircuitId): Promise<Cell<Circuit>> {
		const { now, circuits } = await this.readChain(chain);
		const before = circuits.get(id.key)?.circuit ?? NEW_CIRCUIT;
		return {
			now,
			value: before,
			swap: (after) => this.value(swapCircuit(this.tables, chain, id, { before, after })),
		};
	}

	private readonly value = <T>(statement: Sql, limitMs = STATEMENT_MS.request): Promise<T> =>
		execute(this.pool, statement, limitMs);
}
