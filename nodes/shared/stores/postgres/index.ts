import { LRUCache } from 'lru-cache';
import { DatabaseError } from 'pg';
import { NEW_CIRCUIT, type CircuitUpdate } from '../../engine/breaker/circuit';
import { cacheLifeMs, type Policy } from '../../engine/policy';
import type {
	AnswerQuery,
	CircuitId,
	RequestRecord,
	ChainState,
	Spend,
	StateUpdate,
	StoredAnswer,
	Transition,
	WindowClaim,
} from '../../engine/store';
import { TIME_LIMIT_MS, type Database, type Stats } from '../storage';
import { selectObstacles } from './accessQuery';
import {
	resetCircuits,
	selectAnswer,
	selectChainState,
	swapCircuit,
	type ChainStateRow,
} from './circuitQueries';
import { explain } from './explain';
import { logRequest } from './logQueries';
import { migrate, NewerSchemaError, SCHEMA_VERSION } from './migrate';
import { GIVE_UP_MS, type Pool } from './pool';
import { selectSpend } from './spendQueries';
import { StateCells } from './state';
import { tablesIn, type Sql, type Tables } from './sql';
import { selectStats } from './statsQuery';
import { claimWindow, shortenWindow } from './windowQueries';

const SWEEP_EVERY_MS = 60_000;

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
	readonly explain = explain;
	private readonly tables: Tables;
	private readonly sweptLately = new LRUCache<string, true>({ max: 1000, ttl: SWEEP_EVERY_MS });
	private readonly notices = new Set<string>();
	private readonly cells: StateCells;
	private migration?: Promise<void>;

	constructor(
		private readonly pool: Pool,
		private readonly schema: string,
	) {
		this.tables = tablesIn(schema);
		this.cells = new StateCells(this.tables, (statement) => this.value(statement));
	}

	/** Every use of the store begins here, so this is where the schema is looked after. */
	async readChain(chain: string): Promise<ChainState> {
		const select = () => this.value<ChainStateRow>(selectChainState(this.tables, chain));
		const row = await select().catch(unlessTablesAreMissing);
		const version = row?.version ?? 0;
		if (version > SCHEMA_VERSION) throw new NewerSchemaError(version);
		if (row && version === SCHEMA_VERSION) return toChainState(row);

		this.migration ??= migrate(this.pool, this.schema).finally(() => (this.migration = undefined));
		await this.migration;
		return toChainState(await select());
	}

	/** Missing tables hold no answer; `readChain`, which runs beside this, creates them. */
	findAnswer(query: AnswerQuery): Promise<StoredAnswer | undefined> {
		return this.value<StoredAnswer>(selectAnswer(this.tables, query)).catch(unlessTablesAreMissing);
	}

	/** A lost swap means that someone else's succeeded, so the loop always makes progress. */
	async updateCircuit(chain: string, id: CircuitId, next: CircuitUpdate): Promise<Transition> {
		for (;;) {
			const { now, circuits } = await this.readChain(chain);
			const before = circuits.get(id.key)?.circuit ?? NEW_CIRCUIT;
			const transition = { now, before, after: next(before, now) };
			if (transition.after === before) return transition;
			if (await this.value(swapCircuit(this.tables, chain, id, transition))) return transition;
		}
	}

	async append(record: RequestRecord): Promise<ChainState> {
		const log = (sweeping: boolean) =>
			this.value<{ snapshot: ChainStateRow; moreToSweep: boolean }>(
				logRequest(this.tables, record, sweeping),
			);
		if (!this.claimSweep(record.policy)) return toChainState((await log(false)).snapshot);

		const { snapshot, moreToSweep } = await log(true).catch(async (error: unknown) => {
			// Postgres rolled back. Perhaps only DELETE was denied, so retry without it.
			if (!(error instanceof DatabaseError)) throw error;
			const logged = await log(false);
			this.notices.add(`Old rows could not be removed from Postgres: ${explain(error)}.`);
			return logged;
		});
		if (moreToSweep) this.sweptLately.delete(sweepKey(record.policy));
		return toChainState(snapshot);
	}

	updateState<T>(chain: string, name: string, next: StateUpdate<T>) {
		return this.cells.update(chain, name, next);
	}

	/** Missing tables hold no spend. */
	async readSpend(chain: string, scope: string | undefined): Promise<Spend> {
		const select = this.value<Spend>(selectSpend(this.tables, chain, scope));
		return (await select.catch(unlessTablesAreMissing)) ?? { chainUsd: 0, scopeUsd: 0, rowUsd: {} };
	}

	claimWindow(chain: string, name: string, lengthMs: number): Promise<WindowClaim> {
		return this.value(claimWindow(this.tables, chain, name, lengthMs));
	}

	shortenWindow(chain: string, name: string, lengthMs: number, heldBack: number): Promise<void> {
		return this.value(shortenWindow(this.tables, chain, name, lengthMs, heldBack));
	}

	stats(chain: string, periodMs: number): Promise<Stats> {
		return this.value(selectStats(this.tables, chain, periodMs), TIME_LIMIT_MS.inspection);
	}

	reset(chain: string, provider?: string): Promise<void> {
		return this.value(resetCircuits(this.tables, chain, provider));
	}

	async findProblem(): Promise<string | undefined> {
		try {
			await this.readChain('');
			return (await this.value<string[]>(selectObstacles(this.schema))).join('; ') || undefined;
		} catch (error) {
			return explain(error);
		}
	}

	takeNotices(): string[] {
		const notices = [...this.notices];
		this.notices.clear();
		return notices;
	}

	private claimSweep(policy: Policy): boolean {
		if (this.sweptLately.has(sweepKey(policy))) return false;
		// An answer kept for a few seconds should not wait a minute to be erased.
		const lifetimes = [policy.retentionMs, policy.logText ? 0 : cacheLifeMs(policy)];
		const ttl = Math.ceil(Math.min(SWEEP_EVERY_MS, ...lifetimes.filter((ms) => ms > 0)));
		this.sweptLately.set(sweepKey(policy), true, { ttl });
		return true;
	}

	/** The timeout is the client's, since PgBouncer refuses the server's. It closes the connection. */
	private async value<T>(statement: Sql, timeoutMs = GIVE_UP_MS): Promise<T> {
		const query = { ...statement.toQuery(), rowMode: 'array', query_timeout: timeoutMs } as const;
		const { rows } = await this.pool.query<[T]>(query);
		return rows[0]?.[0] as T;
	}
}

/** Changed settings take effect with the next request. */
const sweepKey = (policy: Policy): string =>
	`${policy.retentionMs} ${cacheLifeMs(policy)} ${policy.chainName}`;
