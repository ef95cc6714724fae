import { randomUUID } from 'node:crypto';
import type { CircuitChange } from './breaker/breaker';
import { capsOf, spendQuery, type CapUse } from './budgets';
import { answerQuery, planCache, reuse, sharingKey, sourceOf, type CachePlan } from './cache';
import type { Reply } from '../chat/model';
import { orderRows } from './order';
import { isDrill } from './policy';
import { resultOf, type Result } from './result';
import { askRows } from './retry';
import { startRun, type Deps, type Run } from './run';
import type { ResolvedRequest } from './request';
import type { Snapshot, StoredAnswer } from './store';
import type { Answer } from './tryRow';

export type { CapUse };

/** The result, and what alerts and the nodes need beside it. */
export interface ChainResponse {
	result: Result;
	/** Present when a row answered just now. */
	reply?: Reply;
	/** `result.parsed` with each long number as a `LongNumber`, to write it as JSON again. */
	json?: unknown;
	/** Whether that row was neither first in line nor a primary. */
	failedOver: boolean;
	/** Whether text was shown, and then no row could finish it. */
	isBrokenOff: boolean;
	/** Whether the request failed on rows that were answering others all the while. */
	isRequestAtFault: boolean;
	/** Whether daily budgets alone kept every row from being called. */
	isOverBudget: boolean;
	circuitChanges: CircuitChange[];
	/** The chain's state once the request was logged. */
	state: Snapshot;
	/** The daily caps of which at least 80% is spent. */
	caps: CapUse[];
}

type Found = Pick<Result, 'status' | 'output'> & Partial<Result> & { answer?: Answer };

const CONTINUED =
	'A row stopped in mid-answer, so two models, or two calls of one, wrote this text.';

/** The order of fallbacks: a fresh answer from the cache, the rows, a stale answer, the degraded message. */
async function findAnswer(run: Run, cache: CachePlan, cached?: StoredAnswer): Promise<Found> {
	const { output, log, blame } = run;
	const fresh = await reuse(run, cached);
	if (fresh) return { status: 'success', ...fresh, cached: true };

	const round = await askRows(run).catch(async (aborted: unknown) => {
		await blame.withdraw();
		throw aborted;
	});
	await blame.settle(round.type === 'ok' ? round.permit.id.key : undefined);
	if (round.type === 'ok') {
		const { reply, parsed, modelId: model, row } = round;
		const text = output.finish(reply.text);
		if (output.isContinued) log.warnings.push(CONTINUED);
		const item = { output: text, parsed, model, final_provider: row.name };
		return { status: 'success', ...item, answer: { ...round, reply: { ...reply, text } } };
	}

	if (round.type !== 'abort' && cache.stale && !output.shown) {
		const answer = await answerQuery(run, cache.stale);
		const stale = await reuse(run, (await run.store.read(run.policy.chainName, { answer })).answer);
		if (stale) return { status: 'stale', ...stale };
	}

	run.signal?.throwIfAborted();
	const degraded = {
		status: 'degraded',
		output: output.shown || run.policy.degradedMessage,
	} as const;
	return log.isOverBudget ? { ...degraded, status_code: 429 } : degraded;
}

async function answerAndLog(
	request: ResolvedRequest,
	deps: Deps,
	cache: CachePlan,
	spentMs = 0,
): Promise<ChainResponse> {
	const { policy } = request;
	const { store, clock } = deps;
	const startedAt = clock.now() - spentMs;
	const { id = randomUUID(), showsDegraded = true, showsStored = true } = request;
	const state = await store.read(policy.chainName, {
		answer: cache.fresh && (await answerQuery({ ...request, ...deps }, cache.fresh)),
		spend: spendQuery(request),
	});
	const caps = capsOf(request, state.spend);
	const { rows, primary } = orderRows(request.rows, request.preferredRow, deps.random);
	const run = startRun({ ...request, rows }, deps, { id, startedAt, spentMs, state, caps });
	const { log, output, budgets } = run;
	log.warnings.push(...cache.warnings);

	const { answer, ...found } = await findAnswer(run, cache, state.answer);
	const isBrokenOff = !answer && output.shown !== '';
	const isSent = found.status === 'degraded' ? showsDegraded : showsStored;
	if (!answer && !isBrokenOff && isSent) output.show(found.output);
	log.warnings.push(...budgets.warnings(request, log.attempts));
	const result = resultOf(found.status, {
		...found,
		...log.summary(answer?.reply),
		drill: isDrill(policy),
		latency_ms: Math.round(clock.now() - startedAt),
		prompt_hash: cache.promptHash,
		request_id: id,
	});

	const byPrimary = answer !== undefined && primary.includes(answer.row);
	const latest = await store.append({
		policy,
		origin: deps.origin,
		result,
		byPrimary,
		firstChoice: request.preferredRow ? [request.preferredRow] : primary.map(({ name }) => name),
		messages: request.prompt.messages,
		attempts: log.attempts,
		answeredBy: result.drill ? undefined : answer?.permit.id,
		source: answer && sourceOf(request, answer.row, answer.model),
		cacheForMs: answer && !output.isContinued && !answer.reply.isCut ? cache.keepForMs : 0,
	});
	if (answer) await run.breaker.recordAnswer(answer.permit, answer.isSlow, latest);

	const isAsPlanned = answer?.row === rows[0] || (byPrimary && !request.preferredRow);
	return {
		result,
		isBrokenOff,
		reply: answer?.reply,
		json: found.parsed,
		failedOver: answer !== undefined && !isAsPlanned,
		isRequestAtFault: run.blame.isRequestAtFault,
		isOverBudget: log.isOverBudget,
		circuitChanges: run.breaker.changes,
		state: latest,
		caps: budgets.nearlySpent(log.attempts),
	};
}

/** Answers one request and logs it. It rejects only when `deps.signal` aborts. */
export async function runChain(request: ResolvedRequest, deps: Deps): Promise<ChainResponse> {
	deps.signal?.throwIfAborted();
	const cache = planCache(request);
	const answer = (spentMs?: number) => answerAndLog(request, deps, cache, spentMs);
	const { totalTimeoutMs } = request.policy;
	if (!cache.fresh || !deps.sharedCalls) return answer();
	// Half, so that a request whose twin fails still has time to try for itself.
	return deps.sharedCalls.run(sharingKey(request, cache), totalTimeoutMs / 2, deps, answer);
}
