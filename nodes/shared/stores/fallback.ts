import { LRUCache } from 'lru-cache';
import { systemClock, TIMED_OUT, within, type Clock } from '../base/clock';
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
import { MemoryStore } from './memory';
import {
	TIME_LIMIT_MS,
	type Database,
	type Session,
	type Storage,
	type StoreAdmin,
} from './storage';

const LEAVE_ALONE_MS = 30_000;
const BUSY_WITHIN_MS = 250;

/** Moves a circuit from the database's clock to ours. */
function shifted(circuit: Circuit, byMs: number): Circuit {
	if (circuit.state === 'closed') return circuit;
	const until = circuit.until + byMs;
	if (circuit.state === 'resting') return { ...circuit, until };
	const lease = circuit.lease && { ...circuit.lease, until: circuit.lease.until + byMs };
	return { ...circuit, until, lease, triedAt: circuit.triedAt + byMs };
}

/** A database with a copy in memory, which takes over whenever the database fails. */
export class FallbackStore implements Storage {
	readonly memory = new MemoryStore();
	/** The windows that were won during an outage, of which the database knows nothing. */
	readonly windowsWonAlone = new LRUCache<string, true>({ max: 2000 });
	/** When the database last answered anyone. */
	answeredAt = -Infinity;
	/** Only a write ends the outage, since a read-only database still answers reads. */
	outage?: { cause: string; until: number };

	/** A string in place of the database says why there is none. */
	constructor(
		readonly database: Database | string,
		readonly clock: Clock = systemClock,
	) {}

	get outageCause(): string | undefined {
		return this.outage && this.clock.now() < this.outage.until ? this.outage.cause : undefined;
	}

	leaveAlone(cause: string): void {
		if (!this.outageCause) this.outage = { cause, until: this.clock.now() + LEAVE_ALONE_MS };
	}

	open(purpose: keyof typeof TIME_LIMIT_MS): Session {
		const store = new FallbackSession(this, purpose);
		return { store, warnings: () => store.warnings() };
	}
}

class FallbackSession implements Store, StoreAdmin {
	private readonly memory: MemoryStore;
	private timeLeftMs: number;
	private problem?: string;
	private logged = false;

	constructor(
		private readonly shared: FallbackStore,
		private readonly purpose: keyof typeof TIME_LIMIT_MS,
	) {
		this.memory = shared.memory;
		this.timeLeftMs = TIME_LIMIT_MS[purpose];
	}

	warnings(): string[] {
		const { database } = this.shared;
		const notices = typeof database === 'string' ? [] : database.takeNotices();
		if (this.problem === undefined) return notices;
		const effect =
			this.purpose === 'inspection'
				? "Only this process's memory was used."
				: `Circuits and answers were kept in memory${this.logged ? '' : ', and this request was not logged'}.`;
		return [...notices, `Postgres is unavailable: ${this.problem}. ${effect}`];
	}

	async readChain(chain: string): Promise<ChainState> {
		const stored = await this.tryDatabase((database) => database.readChain(chain));
		const { outage } = this.shared;
		if (!stored || (outage && this.purpose === 'request')) return this.memory.readChain(chain);
		if (!outage) this.copy(chain, stored);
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
		const stored = await this.tryDatabase((database) => database.append(record));
		const remembered = await this.memory.append(record);
		if (!stored) return remembered;
		this.logged = true;
		this.shared.outage = undefined;
		this.copy(record.policy.chainName, stored);
		return stored;
	}

	async updateState<T>(chain: string, name: string, next: StateUpdate<T>) {
		const change = await this.tryDatabase((database) => database.updateState(chain, name, next));
		if (!change) return this.memory.updateState(chain, name, next);
		this.memory.setState(chain, name, change.after);
		return change;
	}

	async readSpend(chain: string, scope: string | undefined) {
		const spend = await this.tryDatabase((database) => database.readSpend(chain, scope));
		return spend ?? this.memory.readSpend(chain, scope);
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

	async stats(chain: string, periodMs: number) {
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
		const { database, clock } = this.shared;
		const isRequest = this.purpose === 'request';
		if (typeof database === 'string') this.problem = database;
		else if (isRequest) this.problem ??= this.shared.outageCause;
		if (typeof database === 'string' || this.problem !== undefined) return undefined;

		const [startedAt, timeLeftMs] = [clock.now(), this.timeLeftMs];
		let isDown = true;
		try {
			const value = await within(Math.max(1, timeLeftMs), { clock }, () => call(database));
			if (value !== TIMED_OUT) {
				this.shared.answeredAt = clock.now();
				return value;
			}
			// A database that has just answered others is not down: a burst has filled our own pool.
			isDown = clock.now() - this.shared.answeredAt > BUSY_WITHIN_MS;
			this.problem = `it timed out, with no answer within ${seconds(TIME_LIMIT_MS[this.purpose])}`;
		} catch (error) {
			this.problem = database.explain(error);
		} finally {
			// Not `-=`: calls that run side by side spend the same time.
			this.timeLeftMs = Math.min(this.timeLeftMs, timeLeftMs - (clock.now() - startedAt));
		}
		if (isRequest && isDown) this.shared.leaveAlone(this.problem);
		return undefined;
	}
}
