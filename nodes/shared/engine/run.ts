import type { Timing } from '../base/clock';
import { AttemptLog } from './attemptLog';
import { Blame } from './breaker/blame';
import { CircuitBreaker } from './breaker/breaker';
import { Budgets, type CapUse } from './budgets';
import type { ListPrice } from './cost';
import { LiveOutput } from './liveOutput';
import type { ResolvedRequest } from './request';
import { RowHistories } from './rowHistory';
import type { SharedCalls } from './sharedCalls';
import type { Origin, Snapshot, Store } from './store';
import { Deadline } from './timeouts/deadline';
import { askingForJson } from '../validation/askForJson';

/** Everything that the engine needs from outside. */
export interface Deps extends Timing {
	store: Store;
	random: () => number;
	origin?: Origin;
	/** What earlier requests have taught. Without it, a request starts from nothing. */
	histories?: RowHistories;
	sharedCalls?: SharedCalls;
	listPrice?: ListPrice;
}

/** One request under way. */
export interface Run extends ResolvedRequest, Deps {
	startedAt: number;
	/** How long it has waited for rate limits. */
	waitedMs: number;
	histories: RowHistories;
	deadline: Deadline;
	breaker: CircuitBreaker;
	blame: Blame;
	budgets: Budgets;
	output: LiveOutput;
	log: AttemptLog;
}

interface Start {
	id: string;
	startedAt: number;
	/** The time already spent waiting for an identical request. */
	spentMs: number;
	state: Snapshot;
	caps: CapUse[];
}

export function startRun(request: ResolvedRequest, deps: Deps, start: Start): Run {
	const { policy, rules } = request;
	const { clock, store, histories = new RowHistories(clock) } = deps;
	const { id, startedAt, state } = start;
	const deadline = new Deadline(policy.totalTimeoutMs, clock, start.spentMs);
	const breaker = new CircuitBreaker(id, policy, { store, clock, deadline }, state);
	return {
		...request,
		...deps,
		prompt: askingForJson(request.prompt, rules),
		startedAt,
		waitedMs: 0,
		histories,
		deadline,
		breaker,
		blame: new Blame(breaker, policy, startedAt),
		budgets: new Budgets(start.caps, state.now),
		output: new LiveOutput(rules, request.onText),
		log: new AttemptLog(deps.listPrice),
	};
}
