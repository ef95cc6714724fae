import type { LRUCache } from 'lru-cache';
import { TIMED_OUT, within, type Clock } from '../base/clock';
import { seconds } from '../base/text';
import type { Circuit, CircuitUpdate } from '../engine/breaker/circuit';
import { INCIDENT } from '../engine/store';
import type {
	AnswerQuery,
	CircuitId,
	ChainState,
	RequestRecord,
	StateUpdate,
	Store,
} from '../engine/store';
import { Countdown } from './countdown';
import type { Health } from './health';
import type { LogBuffer } from './logBuffer';
import { toEntry } from './logEntry';
import type { MemoryStore } from './memory';
import { greaterOf } from './spend';
import {
	TIME_LIMIT_MS,
	type Database,
	type Fault,
	type Purpose,
	type Session,
	type StoreAdmin,
} from './storage';
import { BUDGET_WITHOUT_DATABASE, inspectionWarning, requestWarning, type Fate } from './warnings';

/** A shorter silence says nothing of the database. */
const TELLING_SILENCE_MS = 500;

/** What all the sessions of one database share. */
interface Shared {
	database: Database | string;
	buffer?: LogBuffer;
	memory: MemoryStore;
	windowsWonAlone: LRUCache<string, true>;
	health: Health;
	clock: Clock;
}

/** Moves a circuit from the database's clock to ours. */
function shifted(stored: Circuit, byMs: number): Circuit {
	const { openedAt } = stored;
	const circuit = openedAt === undefined ? stored : { ...stored, openedAt: openedAt + byMs };
	if (circuit.state === 'closed') return circuit;
	const until = circuit.until + byMs;
	if (circuit.state === 'resting') return { ...circuit, until };
	const lease = circuit.lease && { ...circuit.lease, until: circuit.lease.until + byMs };
	return { ...circuit, until, lease, triedAt: circuit.triedAt + byMs };
}

/** One request's use of a database: every call has memory behind it, and all share one time limit. */
export class FallbackSession implements Session, Store, StoreAdmin {
	readonly store = this;
	problem?: string;
	private readonly memory: MemoryStore;
	private timeLeftMs: number;
	private log: { fate: Fate; problem?: string } = { fate: 'nowhere' };

	constructor(
		private readonly shared: Shared,
		private readonly purpose: Purpose,
	) {
		this.memory = shared.memory;
		this.timeLeftMs = TIME_LIMIT_MS[purpose];
	}

	warnings({ hasBudget } = { hasBudget: false }): string[] {
		const { database, buffer } = this.shared;
		const { problem, log } = this;
		return [
			...(typeof database === 'string' ? [] : database.takeNotices()),
			...(buffer?.takeNotices() ?? []),
			...(this.purpose === 'inspection'
				? inspectionWarning(problem, buffer?.held.entries ?? 0)
				: requestWarning(log.fate, problem, log.problem)),
			...(hasBudget && (problem ?? log.problem) !== undefined ? [BUDGET_WITHOUT_DATABASE] : []),
		];
	}

	async readChain(chain: string): Promise<ChainState> {
		const stored = await this.tryDatabase((database) => database.readChain(chain));
		const { isOut } = this.shared.health;
		if (!stored || (isOut && this.purpose === 'request')) return this.memory.readChain(chain);
		if (!isOut) this.copy(chain, stored);
		return stored;
	}

	/** The newer of the two, since an answer given during an outage is in memory only. */
	async findAnswer(query: AnswerQuery) {
		const stored = await this.tryDatabase((database) => database.findAnswer(query));
		const remembered = await this.memory.findAnswer(query);
		return stored && stored.ageMs <= (remembered?.ageMs ?? Infinity) ? stored : remembered;
	}

	async updateCircuit(chain: string, id: CircuitId, next: CircuitUpdate) {
		const transition = await this.tryDatabase((database) =>
			database.updateCircuit(chain, id, next),
		);
		if (!transition) return this.memory.updateCircuit(chain, id, next);
		const circuit = shifted(transition.after, Date.now() - transition.now);
		this.memory.setCircuit(chain, { ...id, circuit });
		return transition;
	}

	async append(record: RequestRecord): Promise<ChainState> {
		const { buffer, health, clock } = this.shared;
		await this.memory.append(record);
		const { chainName } = record.policy;
		if (!buffer) return this.readChain(chainName);

		const ticket = buffer.add(toEntry(record, clock.now()));
		const { restCause: cause } = health;
		const outcome =
			cause === undefined
				? await this.wait(ticket.outcome)
				: { fault: { kind: 'down', cause } satisfies Fault };
		if ('state' in outcome) {
			this.log = { fate: 'logged' };
			this.copy(chainName, outcome.state);
			return outcome.state;
		}
		const { kind, cause: problem } = outcome.fault;
		this.log = { problem, fate: kind === 'data' ? 'refused' : ticket.leave() ? 'held' : 'dropped' };
		return this.memory.readChain(chainName);
	}

	async updateState<T>(chain: string, name: string, next: StateUpdate<T>) {
		const change = await this.tryDatabase((database) => database.updateState(chain, name, next));
		if (!change) return this.memory.updateState(chain, name, next);
		this.memory.setState(chain, name, change.after);
		return change;
	}

	/** Memory counts on from the last total that was read, so a cap outlasts the database. */
	async readSpend(chain: string, scope: string | undefined) {
		const isBehind = Boolean(this.shared.buffer?.held.entries);
		const stored = await this.tryDatabase((database) => database.readSpend(chain, scope));
		const counted = await this.memory.readSpend(chain, scope);
		if (!stored) return counted;
		const spend = isBehind ? greaterOf(stored, counted) : stored;
		this.memory.setSpend(chain, scope, spend);
		return spend;
	}

	async claimWindow(chain: string, name: string, lengthMs: number) {
		const { windowsWonAlone } = this.shared;
		const key = JSON.stringify([chain, name]);
		const shared =
			windowsWonAlone.has(key) && this.memory.isWindowOpen(chain, name)
				? undefined
				: await this.tryDatabase((database) => database.claimWindow(chain, name, lengthMs));
		if (shared) {
			windowsWonAlone.delete(key);
			this.memory.setWindow(chain, name, shared.remainingMs);
			return shared;
		}
		const claim = await this.memory.claimWindow(chain, name, lengthMs);
		if (claim.won) windowsWonAlone.set(key, true);
		return claim;
	}

	async shortenWindow(...window: Parameters<Store['shortenWindow']>): Promise<void> {
		await this.tryDatabase((database) => database.shortenWindow(...window));
		await this.memory.shortenWindow(...window);
	}

	async listChains(): Promise<string[]> {
		const chains = await this.tryDatabase((database) => database.listChains());
		return chains ?? this.memory.listChains();
	}

	async stats(chain: string | undefined, periodMs: number) {
		const stats = await this.tryDatabase((database) => database.stats(chain, periodMs));
		return stats ?? this.memory.stats(chain, periodMs);
	}

	async reset(chain: string, provider?: string): Promise<void> {
		await this.tryDatabase((database) => database.reset(chain, provider));
		await this.memory.reset(chain, provider);
	}

	private copy(chain: string, { circuits, now, incident }: ChainState): void {
		const skewMs = Date.now() - now;
		const ours = [...circuits.values()].map((one) => ({
			...one,
			circuit: shifted(one.circuit, skewMs),
		}));
		this.memory.setCircuits(chain, ours);
		this.memory.setState(chain, INCIDENT, incident);
	}

	/** Undefined once the database has failed. An inspection ignores an outage, and starts none. */
	private async tryDatabase<T>(call: (database: Database) => Promise<T>): Promise<T | undefined> {
		const { database, health } = this.shared;
		const isRequest = this.purpose === 'request';
		if (typeof database === 'string') this.problem = database;
		else if (isRequest) this.problem ??= health.restCause;
		if (typeof database === 'string' || this.problem !== undefined) return undefined;

		const calling = call(database).then(
			(value) => {
				health.answered();
				return { value };
			},
			(error: unknown) => {
				const fault = database.diagnose(error);
				if (isRequest) health.failed(fault);
				return { fault };
			},
		);
		const outcome = await this.wait(calling);
		if ('value' in outcome) return outcome.value;
		this.problem ??= outcome.fault.cause;
		return undefined;
	}

	/** Waits for the database for as long as the session has left. */
	private async wait<T extends object>(work: Promise<T>): Promise<T | { fault: Fault }> {
		const { health, clock } = this.shared;
		const [startedAt, limitMs, answers] = [clock.now(), this.timeLeftMs, health.answers];
		const countdown = new Countdown(limitMs);
		const outcome = await within(countdown.tick, { clock }, () => work);
		const leftMs = Math.max(countdown.leftMs, limitMs - (clock.now() - startedAt));
		// Not `-=`: calls that run side by side spend the same time.
		this.timeLeftMs = Math.min(this.timeLeftMs, leftMs);
		if (outcome !== TIMED_OUT) return outcome;

		// A database that has answered others meanwhile is not down: a burst has filled our own pool.
		const isDown = health.answers === answers && limitMs >= TELLING_SILENCE_MS;
		const cause = `it timed out, with no answer within ${seconds(TIME_LIMIT_MS[this.purpose])}`;
		const fault = { kind: isDown ? 'down' : 'busy', cause } as const;
		if (this.purpose === 'request') health.failed(fault);
		return { fault };
	}
}
