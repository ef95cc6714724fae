import type { Timing } from '../base/clock';
import { askingForJson } from '../validation/askForJson';
import type { Affinity } from './affinity';
import { AttemptLog } from './attemptLog';
import type { Batches } from './batches';
import { CircuitBreaker } from './breaker/breaker';
import { PendingFailures } from './breaker/pendingFailures';
import { Budgets } from './budgets';
import type { ListPrice } from './budgets/cost';
import { LiveOutput } from './liveOutput';
import { orderRows, type Order } from './order';
import type { PromptHash } from './promptHash';
import type { ResolvedRequest } from './request';
import { RowMemories, UsedRows } from './rowMemory';
import type { SharedCalls } from './sharedCalls';
import type { Origin, Snapshot, Store } from './store';
import type { Deadline } from './timeouts/deadline';

/** Everything that the engine needs from outside. */
export interface Deps extends Timing {
	store: Store;
	random: () => number;
	origin?: Origin;
	/** What earlier requests have taught this process. Without it, a request has only the store. */
	memories?: RowMemories;
	sharedCalls?: SharedCalls;
	affinity?: Affinity;
	batches?: Batches;
	listPrice?: ListPrice;
}

/** One request under way, and the parts that each keep one side of it. */
export interface Run {
	request: ResolvedRequest;
	order: Order;
	deps: Deps;
	deadline: Deadline;
	breaker: CircuitBreaker;
	failures: PendingFailures;
	usedRows: UsedRows;
	budgets: Budgets;
	output: LiveOutput;
	log: AttemptLog;
}

interface Start {
	id: string;
	promptHash: PromptHash;
	deadline: Deadline;
	snapshot: Snapshot;
}

export function startRun(request: ResolvedRequest, deps: Deps, start: Start): Run {
	const { policy, rules } = request;
	const { clock, store, memories = new RowMemories(clock) } = deps;
	const { id, promptHash, deadline, snapshot } = start;
	const breaker = new CircuitBreaker(
		{ id, policy, promptHash },
		{ store, clock, deadline },
		snapshot,
	);
	const prompt = deps.batches?.promptOf(request, clock.now()) ?? request.prompt;
	const draw = deps.affinity?.drawFor(request, deps.random) ?? deps.random;
	const log = new AttemptLog(deps.listPrice);
	return {
		request: { ...request, prompt: askingForJson(prompt, rules) },
		order: orderRows(request.rows, request.preferredRow, draw),
		deps,
		deadline,
		breaker,
		failures: new PendingFailures(breaker, policy, deadline.startedAt),
		usedRows: new UsedRows(policy.chainName, snapshot.cells, { memories, store, deadline }),
		budgets: new Budgets({ ...request, id }, { deps, deadline, log }, snapshot),
		output: new LiveOutput(rules, request.onText),
		log,
	};
}
