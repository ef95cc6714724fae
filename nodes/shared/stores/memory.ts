import { LRUCache } from 'lru-cache';
import { NEW_CIRCUIT, type CircuitUpdate } from '../engine/breaker/circuit';
import { contextOf } from '../engine/cache';
import { INCIDENT } from '../engine/store';
import type {
	AnswerQuery,
	CircuitId,
	RequestRecord,
	ChainState,
	Spend,
	StateUpdate,
	Store,
	StoredAnswer,
	StoredCircuit,
	Transition,
	WindowClaim,
} from '../engine/store';
import { MemoryLog } from './memoryLog';
import { MemorySpend } from './memorySpend';
import type { Stats } from './stats';
import type { Session, Storage, StoreAdmin } from './storage';
import { BUDGET_IN_MEMORY } from './warnings';

const ANSWER_BYTES = 24 * 1024 * 1024;
/** The overhead of one entry: its key, its record and the cache's bookkeeping. */
const BYTES_AROUND_AN_ANSWER = 600;
const MOST_CIRCUITS = 10_000;
const MOST_CIRCUITS_PER_CHAIN = 200;
const MOST_CHAINS = 2000;
const MOST_WINDOWS_PER_CHAIN = 5000;
const MOST_STATES = 5000;

interface Answer extends Omit<StoredAnswer, 'ageMs'> {
	source: string;
	at: number;
}

interface Window {
	endsAt: number;
	heldBack: number;
}

const stateKey = (chain: string, name: string) => JSON.stringify([chain, name]);

/** Needs no set-up, is bounded, and lives as long as its process. No method awaits, so each is atomic. */
export class MemoryStore implements Store, StoreAdmin, Storage {
	private readonly log = new MemoryLog();
	private readonly logged = new LRUCache<string, true>({ max: MOST_CHAINS });
	private readonly spend = new MemorySpend();
	private readonly states = new LRUCache<string, { state: unknown }>({ max: MOST_STATES });
	private readonly windows = new LRUCache<string, Map<string, Window>>({
		max: MOST_CHAINS,
	});
	/** A chain's map is replaced, never changed, so that a snapshot stays as it was taken. */
	private readonly circuits = new LRUCache<string, ChainState['circuits']>({
		maxSize: MOST_CIRCUITS,
		sizeCalculation: (circuits) => circuits.size + 1,
	});
	/** For each request, the newest answer of each source, newest first. */
	private readonly answers = new LRUCache<string, Answer[]>({
		maxSize: ANSWER_BYTES,
		sizeCalculation: (answers) =>
			answers.reduce((bytes, { output }) => bytes + output.length * 2 + BYTES_AROUND_AN_ANSWER, 0),
	});

	constructor(private readonly now: () => number = () => Date.now()) {}

	open(): Session {
		return { store: this, warnings: (request) => (request?.hasBudget ? [BUDGET_IN_MEMORY] : []) };
	}

	async readChain(chain: string): Promise<ChainState> {
		const incident = this.getState(chain, INCIDENT);
		return { now: this.now(), circuits: this.circuits.get(chain) ?? new Map(), incident };
	}

	async updateState<T>(chain: string, name: string, next: StateUpdate<T>) {
		const now = this.now();
		const before = this.getState(chain, name) as T | undefined;
		const after = next(before, now);
		if (after !== before) this.setState(chain, name, after);
		return { now, before, after };
	}

	async readSpend(chain: string, scope: string | undefined) {
		return this.spend.read(chain, scope, this.now());
	}

	async updateCircuit(chain: string, id: CircuitId, next: CircuitUpdate): Promise<Transition> {
		const now = this.now();
		const before = this.circuits.get(chain)?.get(id.key)?.circuit ?? NEW_CIRCUIT;
		const after = next(before, now);
		if (after !== before) this.setCircuit(chain, { ...id, circuit: after });
		return { now, before, after };
	}

	async append(record: RequestRecord): Promise<ChainState> {
		const { result, answeredBy, source = '', cacheForMs, policy } = record;
		const at = this.now();
		this.logged.set(policy.chainName, true);
		this.log.add(record, at);
		this.spend.add(record, at);
		if (answeredBy && cacheForMs > 0 && result.prompt_hash) {
			const { provider, model } = answeredBy;
			// A slice of a string keeps the whole alive, reasoning and all. Joining makes a copy.
			const output = ` ${result.output}`.slice(1);
			const answer = { output, provider, model: result.model ?? model, source, at };
			const others = this.answers.get(result.prompt_hash)?.filter((old) => old.source !== source);
			this.answers.set(result.prompt_hash, [answer, ...(others ?? [])]);
		}
		return this.readChain(policy.chainName);
	}

	async claimWindow(chain: string, name: string, lengthMs: number): Promise<WindowClaim> {
		const window = this.windows.get(chain)?.get(name);
		const remainingMs = (window?.endsAt ?? 0) - this.now();
		if (window && remainingMs > 0) {
			window.heldBack += 1;
			return { won: false, heldBack: 0, remainingMs };
		}
		this.setWindow(chain, name, lengthMs);
		return { won: true, heldBack: window?.heldBack ?? 0, remainingMs: lengthMs };
	}

	async shortenWindow(chain: string, name: string, lengthMs: number, heldBack: number) {
		const window = this.windows.get(chain)?.get(name);
		if (!window) return;
		window.endsAt = Math.min(window.endsAt, this.now() + lengthMs);
		window.heldBack += heldBack;
	}

	async listChains(): Promise<string[]> {
		const withCircuits = [...this.circuits].flatMap(([chain, { size }]) => (size > 0 ? chain : []));
		return [...new Set([...this.logged.keys(), ...withCircuits])].sort();
	}

	async stats(chain: string | undefined, periodMs: number): Promise<Stats> {
		return this.log.stats(chain, periodMs, this.now());
	}

	async reset(chain: string, provider?: string): Promise<void> {
		const circuits = [...(this.circuits.get(chain)?.values() ?? [])];
		const others =
			provider === undefined ? [] : circuits.filter((one) => one.provider !== provider);
		this.setCircuits(chain, others);
		this.windows.delete(chain);
	}

	setCircuits(chain: string, circuits: StoredCircuit[]): void {
		const newest = circuits.slice(-MOST_CIRCUITS_PER_CHAIN);
		this.circuits.set(chain, new Map(newest.map((stored) => [stored.key, stored])));
	}

	setCircuit(chain: string, stored: StoredCircuit): void {
		const circuits = [...(this.circuits.get(chain)?.values() ?? [])];
		this.setCircuits(chain, [...circuits.filter(({ key }) => key !== stored.key), stored]);
	}

	setSpend(chain: string, scope: string | undefined, spend: Spend): void {
		this.spend.set(chain, scope, spend, this.now());
	}

	getState(chain: string, name: string): unknown {
		return this.states.get(stateKey(chain, name))?.state;
	}

	setState(chain: string, name: string, state: unknown): void {
		if (state === undefined) this.states.delete(stateKey(chain, name));
		else this.states.set(stateKey(chain, name), { state });
	}

	isWindowOpen(chain: string, name: string): boolean {
		return (this.windows.get(chain)?.get(name)?.endsAt ?? 0) > this.now();
	}

	setWindow(chain: string, name: string, remainingMs: number): void {
		const windows = this.windows.get(chain) ?? new Map<string, Window>();
		windows.delete(name);
		// Each caller that nears its budget has windows of its own.
		const [oldest] = windows.keys();
		if (oldest && windows.size >= MOST_WINDOWS_PER_CHAIN) windows.delete(oldest);
		this.windows.set(chain, windows.set(name, { endsAt: this.now() + remainingMs, heldBack: 0 }));
	}

	async findAnswer({ promptHash, maxAgeMs, sources, exact }: AnswerQuery) {
		const contexts = ['', ...sources.map(contextOf)];
		const answer = this.answers
			.get(promptHash)
			?.find(({ source }) =>
				exact ? sources.includes(source) : contexts.includes(contextOf(source)),
			);
		if (!answer) return undefined;
		const { output, provider, model, at } = answer;
		const ageMs = this.now() - at;
		return ageMs <= maxAgeMs ? { output, provider, model, ageMs } : undefined;
	}
}
