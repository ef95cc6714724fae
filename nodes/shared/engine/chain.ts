import { randomUUID } from 'node:crypto';
import type { Reply, Row } from '../chat/model';
import type { Answer } from './askRow';
import type { CircuitChange } from './breaker/breaker';
import { capsOf, spendQuery, type CapUse } from './budgets/caps';
import type { Refusal } from './budgets/refusal';
import { answerQuery, planCache, sharingKey, sourceOf, type CachePlan } from './cache';
import { findAnswer, type Found } from './findAnswer';
import { outcomeOf, type Outcome } from './outcome';
import { isDrill } from './policy';
import type { ResolvedRequest } from './request';
import { resultOf, type Attempt, type Result } from './result';
import { startRun, type Deps, type Run } from './run';
import type { RequestRecord, Snapshot } from './store';
import { Deadline } from './timeouts/deadline';

/** The result, and what alerts and the nodes need beside it. */
export interface ChainResponse {
	result: Result;
	outcome: Outcome;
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
	/** Whether budgets alone kept every row from being called. */
	isOverBudget: boolean;
	circuitChanges: CircuitChange[];
	/** The chain's state once the request was logged. */
	state: Snapshot;
	/** The caps of which at least 80% is spent, or that turned a call away. */
	caps: CapUse[];
	/** Of the budgets that turned a row away, the one that has room again first. */
	refusal?: Refusal;
	/** The calls that a budget counted at the cautious price, one for each row. */
	unpriced: Attempt[];
}

const firstChoiceOf = ({ preferredRow }: ResolvedRequest, primary: Row[]): string[] =>
	preferredRow ? [preferredRow] : primary.map(({ name }) => name);

/** Logs a request and charges its calls. The speeds that they taught are stored in the same write. */
function append(
	{ request, order: { primary }, deps, log, output, usedRows, breaker, budgets }: Run,
	result: RequestRecord['result'],
	cache: CachePlan,
	answer?: Answer,
): Promise<Snapshot> {
	const { policy, prompt } = request;
	const isReusable = answer && !output.isContinued && !answer.reply.isCut;
	const record = {
		policy,
		result,
		origin: deps.origin,
		messages: prompt.messages,
		attempts: log.attempts,
		byPrimary: answer !== undefined && primary.includes(answer.row),
		firstChoice: firstChoiceOf(request, primary),
		answeredBy: result.drill ? undefined : answer?.permit.id,
		source: answer && sourceOf(request, answer.row, answer.model),
		cacheForMs: isReusable ? cache.keepForMs : 0,
		cells: [...(result.drill ? [] : usedRows.takeUnsaved(breaker.now)), ...budgets.unsavedCaps],
	};
	// The reservations go only once the counters hold their cost, so that it is never counted nowhere.
	return deps.store.append(record).finally(() => budgets.release());
}

async function answerAndLog(
	request: ResolvedRequest,
	deps: Deps,
	cache: CachePlan,
	spentMs = 0,
): Promise<ChainResponse> {
	const { policy, id = randomUUID(), showsDegraded = true, showsStored = true } = request;
	const { clock } = deps;
	const { promptHash } = cache;
	const allowance = { totalMs: policy.totalTimeoutMs, patienceMs: request.longestWaitMs, spentMs };
	const deadline = new Deadline(clock, allowance);
	const snapshot = await deadline.pausedFor(readFor(request, deps, cache));
	const run = startRun(request, deps, { id, promptHash, deadline, snapshot });
	const { order, log, output, budgets, breaker, failures } = run;
	log.warnings.push(...cache.warnings);

	const resultFor = ({ answer, ...found }: Found) =>
		resultOf(found.status, {
			...found,
			...log.summary(answer?.reply),
			drill: isDrill(policy),
			latency_ms: Math.round(clock.now() - deadline.startedAt),
			prompt_hash: promptHash(),
			request_id: id,
		});

	const found = await findAnswer(run, cache, snapshot.answer).catch(async (stop: unknown) => {
		await failures.withdraw();
		const unanswered = resultFor({ status: 'degraded', output: output.shown, degraded: false });
		await append(run, { ...unanswered, status: 'stopped' }, cache);
		throw stop;
	});
	const { answer } = found;
	const isBrokenOff = !answer && output.shown !== '';
	const isSent = found.status === 'degraded' ? showsDegraded : showsStored;
	if (!answer && !isBrokenOff && isSent) output.show(found.output);
	log.warnings.push(...budgets.warnings);

	const result = resultFor(found);
	const state = await append(run, result, cache, answer);
	if (answer) {
		deps.affinity?.recordAnswer(request, answer.row.name, answer.reply);
		deps.batches?.recordAnswer(request, clock.now());
		await breaker.recordAnswer(answer.permit, state);
	}

	const outcome = outcomeOf({ result, firstChoice: firstChoiceOf(request, order.primary) });
	return {
		result,
		outcome,
		state,
		isBrokenOff,
		reply: answer?.reply,
		json: found.parsed,
		failedOver: outcome === 'failed_over',
		isRequestAtFault: failures.isRequestAtFault,
		isOverBudget: log.isOverBudget,
		circuitChanges: breaker.changes,
		caps: budgets.alarming,
		refusal: budgets.refusal,
		unpriced: budgets.unpriced,
	};
}

/** All that a request needs from the store, in one round trip. */
async function readFor(request: ResolvedRequest, deps: Deps, { fresh }: CachePlan) {
	// Only stopping fails the query, and a stopped request must still get as far as the log.
	const answer = fresh && (await answerQuery(request, fresh, deps).catch(() => undefined));
	return deps.store.read(request.policy.chainName, { answer, spend: spendQuery(capsOf(request)) });
}

/** Answers one request, and logs it however it ends. It rejects only when `deps.signal` aborts. */
export async function runChain(request: ResolvedRequest, deps: Deps): Promise<ChainResponse> {
	deps.signal?.throwIfAborted();
	const cache = planCache(request);
	const answer = (spentMs?: number) => answerAndLog(request, deps, cache, spentMs);
	if (!cache.fresh || !deps.sharedCalls) return answer();
	// Half the total, so that a request whose twin fails still has time to try for itself.
	const limitMs = Math.min(request.policy.totalTimeoutMs / 2, request.longestWaitMs ?? Infinity);
	return deps.sharedCalls.run(sharingKey(request, cache), limitMs, deps, answer);
}
