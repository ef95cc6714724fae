/** The end of a request: its result, its log entry, and what it teaches later requests. */

import type { Answer } from './rows/askRow';
import { unsavedCaps } from './budgets/capsInForce';
import { outcomeOf } from './outcome';
import { isDrill } from './policy';
import type { ChainResponse } from './response';
import { resultOf, type Result } from './result';
import type { Run } from './run';
import type { RequestRecord, Snapshot } from './store';

/** The part of the result that depends on where the output came from. */
type Output = Pick<Result, 'status' | 'output'> & Partial<Result>;

/** `answer` is a row's, just now. */
export type Found = Output & { answer?: Answer; isStopped?: boolean };

const CONTINUED =
	'A row stopped in mid-answer, so two models, or two calls of one, wrote this text.';

function resultFor(run: Run, found: Output, answer?: Answer): Result {
	const { request, deps, cache, deadline, output, budgets, log } = run;
	const continued = output.isContinued ? [CONTINUED] : [];
	return resultOf(found.status, {
		...found,
		...log.summary(answer?.reply),
		warnings: [...cache.warnings, ...log.warnings, ...continued, ...budgets.warnings],
		drill: isDrill(request.policy) || request.rehearsedRow !== undefined,
		latency_ms: Math.round(deps.clock.now() - deadline.startedAt),
		prompt_hash: cache.promptHash(),
		request_id: request.id,
	});
}

/** Logs a request and charges its calls. The speeds that they taught are stored in the same write. */
function append(run: Run, result: RequestRecord['result'], answer?: Answer): Promise<Snapshot> {
	const { request, order, deps, snapshot, cache, log, output, speeds, breaker, budgets } = run;
	const { policy } = request;
	const isReal = !isDrill(policy);
	const isKept = answer && cache.keepForMs > 0 && !output.isContinued && !answer.reply.isCut;
	const learned = isReal ? [...speeds].flatMap((one) => one.takeUnsaved(breaker.now)) : [];
	const record = {
		result,
		policy,
		origin: deps.origin,
		messages: request.prompt.messages,
		attempts: log.attempts,
		byPrimary: answer !== undefined && order.primary.includes(answer.row),
		firstChoice: order.firstChoice,
		answeredBy: isReal ? answer?.permit.id : undefined,
		source: isKept ? cache.sourceOf(answer) : undefined,
		cacheForMs: isKept ? cache.keepForMs : 0,
		cells: [...learned, ...unsavedCaps(request, snapshot, deps.origin?.nodeId)],
	};
	// The reservations go only once the counters hold their cost, so that it is never counted nowhere.
	return deps.store.append(record).finally(() => budgets.reservations.release());
}

export async function finishRun(
	run: Run,
	{ answer, isStopped, ...found }: Found,
): Promise<ChainResponse> {
	const { request, order, deps, output, budgets, breaker, failures, log } = run;
	const result = resultFor(run, found, answer);
	const logged = isStopped ? { ...result, status: 'stopped' as const, degraded: false } : result;
	const outcome = outcomeOf({ result: logged, firstChoice: order.firstChoice });
	if (outcome === 'over_budget' && result.degraded) result.status_code = 429;

	const state = await append(run, logged, answer);
	if (answer) {
		deps.affinity?.recordAnswer(request, answer.row.name, answer.reply);
		deps.batches?.recordAnswer(request, deps.clock.now());
		await breaker.recordAnswer(answer.permit, state);
	}
	return {
		result,
		outcome,
		state,
		reply: answer?.reply,
		json: found.parsed,
		isBrokenOff: !answer && output.shown !== '',
		isRequestAtFault: failures.isRequestAtFault,
		circuitChanges: breaker.changes,
		caps: budgets.alarming,
		budgetDenial: log.budgetDenials.sort((a, b) => a.retryAt - b.retryAt)[0],
		unpriced: budgets.unpriced,
	};
}
