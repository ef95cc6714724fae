import { randomUUID } from 'node:crypto';
import { AttemptLog } from './attemptLog';
import { CircuitBreaker, type CircuitChange } from './breaker/breaker';
import { lookUp, planCache, reuse, sourceOf, type CachePlan } from './cache';
import { Deadline } from './deadline';
import type { Reply } from './model';
import { isDrill } from './policy';
import { resultOf, type Result } from './result';
import { askRows } from './retry';
import type { Deps, ResolvedRequest, Run } from './run';
import type { ChainState, StoredAnswer } from './store';
import type { Answer } from './tryRow';
import { askingForJson } from './validation/askForJson';

/** The result, and what alerts and the chat model need beside it. */
export interface ChainResponse {
	result: Result;
	/** Present when a row answered just now. */
	reply?: Reply;
	/** Whether that row was not the first in line. */
	failedOver: boolean;
	circuitChanges: CircuitChange[];
	/** The chain's state once the request was logged. */
	state: ChainState;
	/** The daily caps of which at least 80% is spent. */
	caps: CapUse[];
}

export interface CapUse {
	of: 'chain' | 'row' | 'scope';
	/** The row's name or the scope. */
	name: string;
	spentUsd: number;
	capUsd: number;
}

type Found = Pick<Result, 'status' | 'output'> & Partial<Result> & { answer?: Answer };

/** The order of fallbacks: a fresh answer from the cache, the rows, a stale answer, an apology. */
async function findAnswer(run: Run, cache: CachePlan, cached?: StoredAnswer): Promise<Found> {
	const fresh = await reuse(run, cached);
	if (fresh) return { status: 'success', ...fresh, cached: true };

	const round = await askRows(run);
	if (round.type === 'ok') {
		const { reply, parsed, modelId: model, row } = round;
		const item = { output: reply.text, parsed, model, final_provider: row.name };
		return { status: 'success', ...item, answer: round };
	}

	if (round.type !== 'abort' && cache.stale) {
		const stale = await reuse(run, await lookUp(run, cache.stale));
		if (stale) return { status: 'stale', ...stale };
	}

	run.signal?.throwIfAborted();
	return { status: 'degraded', output: run.policy.degradedMessage };
}

/** Answers one request and logs it. It rejects only when `deps.signal` aborts. */
export async function runChain(request: ResolvedRequest, deps: Deps): Promise<ChainResponse> {
	const { policy } = request;
	const { store, clock } = deps;
	deps.signal?.throwIfAborted();
	const startedAt = clock.now();
	const requestId = randomUUID();
	const cache = planCache(request);

	const [state, cached] = await Promise.all([
		store.readChain(policy.chainName),
		cache.fresh && lookUp({ ...request, ...deps }, cache.fresh),
	]);
	const deadline = new Deadline(policy.totalTimeoutMs, clock);
	const breaker = new CircuitBreaker(requestId, policy, store, deadline, state);
	const log = new AttemptLog(cache.warnings);
	const prompt = askingForJson(request.prompt, request.rules);
	const run = { ...request, ...deps, prompt, deadline, breaker, log };

	const { answer, ...found } = await findAnswer(run, cache, cached);
	const result = resultOf(found.status, {
		...found,
		...log.summary(),
		drill: isDrill(policy),
		latency_ms: Math.round(clock.now() - startedAt),
		prompt_hash: cache.promptHash,
		request_id: requestId,
	});

	const byPrimary = answer !== undefined && answer.row === request.rows[0];
	const latest = await store.append({
		policy,
		result,
		byPrimary,
		messages: request.prompt.messages,
		attempts: log.attempts,
		answeredBy: result.drill ? undefined : answer?.permit.id,
		source: answer && sourceOf(answer.row, answer.model),
		cacheForMs: answer ? cache.keepForMs : 0,
	});
	if (answer) await breaker.recordAnswer(answer.permit, latest);

	const failedOver = answer !== undefined && !byPrimary;
	return {
		result,
		reply: answer?.reply,
		failedOver,
		circuitChanges: breaker.changes,
		state: latest,
		caps: [],
	};
}
