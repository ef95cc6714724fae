import { randomUUID } from 'node:crypto';
import { askingForJson } from '../validation/askForJson';
import { AttemptLog } from './attemptLog';
import { CircuitBreaker } from './breaker/breaker';
import { PendingFailures } from './breaker/pendingFailures';
import { Budgets } from './budgets';
import { capsOf, spendQuery } from './budgets/caps';
import type { AnswerCache } from './cache';
import { LiveOutput } from './streaming/liveOutput';
import { orderRows, type Order } from './rows/order';
import type { ResolvedRequest } from './resolvedRequest';
import type { RowSpeed } from './speed/rowSpeed';
import type { CellStore, Snapshot } from './store';
import { Deadline } from './timeouts/deadline';
import type { Deps } from './deps';

/** One request under way, and the parts that each keep one side of it. */
export interface Run {
	request: ResolvedRequest & { id: string };
	order: Order;
	deps: Deps;
	cache: AnswerCache;
	/** The store, with the deadline paused while it is asked. */
	store: CellStore;
	/** The request's first read. */
	snapshot: Snapshot;
	deadline: Deadline;
	breaker: CircuitBreaker;
	failures: PendingFailures;
	/** Those of the rows that it has called. */
	speeds: Set<RowSpeed>;
	budgets: Budgets;
	output: LiveOutput;
	log: AttemptLog;
}

/** Reads all that a request needs from the store, in one round trip. `waitedMs` of its time is gone already. */
export async function startRun(
	request: ResolvedRequest,
	deps: Deps,
	cache: AnswerCache,
	waitedMs: number,
): Promise<Run> {
	const { policy, rules, id = randomUUID(), longestWaitMs: patienceMs } = request;
	const { clock } = deps;
	const deadline = new Deadline(clock, { totalMs: policy.totalTimeoutMs, patienceMs, waitedMs });
	const store = deadline.pausingFor(deps.store);
	const answer = await deadline.pausedFor(cache.freshQuery());
	const spend = spendQuery(capsOf(request));
	const snapshot = await store.read(policy.chainName, { answer, spend });

	const { promptHash } = cache;
	const breaker = new CircuitBreaker(
		{ id, policy, promptHash },
		{ store: deps.store, clock, deadline },
		snapshot,
	);
	const prompt = deps.batches?.promptOf(request, clock.now()) ?? request.prompt;
	const draw = deps.affinity?.drawFor(request, deps.random) ?? deps.random;
	const log = new AttemptLog(deps.listPrice);
	return {
		request: { ...request, id, prompt: askingForJson(prompt, rules) },
		order: orderRows(request.rows, request.preferredRow, draw),
		deps,
		cache,
		store,
		snapshot,
		deadline,
		breaker,
		failures: new PendingFailures(breaker, policy, deadline.startedAt),
		speeds: new Set(),
		budgets: new Budgets({ ...request, id }, { deps, deadline, log }, snapshot),
		output: new LiveOutput(rules, request.onText),
		log,
	};
}
