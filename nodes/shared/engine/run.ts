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
import type { RunContext } from './runContext';
import type { RowSpeed } from './speed/rowSpeed';
import type { Deadline } from './timeouts/deadline';
import type { Deps } from './deps';

/** One request under way, and the parts that each keep one side of it. */
export interface Run extends RunContext {
	order: Order;
	cache: AnswerCache;
	breaker: CircuitBreaker;
	failures: PendingFailures;
	budgets: Budgets;
	output: LiveOutput;
	/** Those of the rows that it has called. */
	speeds: Set<RowSpeed>;
}

/** Reads all that a request needs from the store, in one round trip. */
export async function startRun(
	asked: ResolvedRequest,
	deps: Deps,
	cache: AnswerCache,
	deadline: Deadline,
): Promise<Run> {
	const { policy, rules, rows, rehearsedRow, id = randomUUID() } = asked;
	const store = deadline.pausingFor(deps.store);
	const answer = await deadline.pausedFor(cache.freshQuery());
	const caps = capsOf(asked);
	const snapshot = await store.read(policy.chainName, { answer, spend: spendQuery(caps) });

	const prompt = askingForJson(
		deps.batches?.promptOf(asked, deps.clock.now()) ?? asked.prompt,
		rules,
	);
	const draw = deps.affinity?.drawFor(asked, deps.random) ?? deps.random;
	const log = new AttemptLog();
	const context = { request: { ...asked, id, prompt }, deps, deadline, store, snapshot, log };
	const breaker = new CircuitBreaker(context);
	return {
		...context,
		order: orderRows(rehearsedRow ? [rehearsedRow] : rows, asked.preferredRow, draw),
		cache,
		breaker,
		failures: new PendingFailures(context, breaker),
		budgets: new Budgets(context, caps),
		output: new LiveOutput(rules, asked.onText),
		speeds: new Set(),
	};
}
