/** The end of a request: its result, its log entry, and what it teaches later requests. */

import type { Answer } from './rows/askRow';
import { outcomeOf } from './outcome';
import { isDrill } from './policy';
import type { ChainResponse } from './response';
import { resultOf, type Result } from './result';
import type { Run } from './run';
import type { RequestRecord, Snapshot } from './store';

/** The part of the result that depends on where the output came from. `answer` is a row's, just now. */
export type Found = Pick<Result, 'status' | 'output'> &
	Partial<Result> & { answer?: Answer; isStopped?: boolean };

const CONTINUED =
	'A row stopped in mid-answer, so two models, or two calls of one, wrote this text.';

function resultFor(run: Run, found: Pick<Result, 'status'>, answer?: Answer): Result {
	const { request, deps, cache, deadline, output, budgets, log } = run;
	const continued = output.isContinued ? [CONTINUED] : [];
	return resultOf(found.status, {
		...found,
		...log.summary(answer?.reply),
		warnings: [...cache.warnings, ...log.warnings, ...continued, ...budgets.warnings],
		drill: isDrill(request.policy),
		latency_ms: Math.round(deps.clock.now() - deadline.startedAt),
		prompt_hash: cache.promptHash(),
		request_id: request.id,
	});
}

/** Logs a request and charges its calls. The speeds that they taught are stored in the same write. */
function append(run: Run, result: RequestRecord['result'], answer?: Answer): Promise<Snapshot> {
	const { request, order, deps, cache, log, output, speeds, breaker, budgets } = run;
	const isReusable = answer && !output.isContinued && !answer.reply.isCut;
	const learned = result.drill ? [] : [...speeds].flatMap((one) => one.takeUnsaved(breaker.now));
	const record = {
		result,
		policy: request.policy,
		origin: deps.origin,
		messages: request.prompt.messages,
		attempts: log.attempts,
		byPrimary: answer !== undefined && order.primary.includes(answer.row),
		firstChoice: order.firstChoice,
		answeredBy: result.drill ? undefined : answer?.permit.id,
		source: answer && cache.sourceOf(answer),
		cacheForMs: isReusable ? cache.keepForMs : 0,
		cells: [...learned, ...budgets.unsavedCaps],
	};
	// The reservations go only once the counters hold their cost, so that it is never counted nowhere.
	return deps.store.append(record).finally(() => budgets.release());
}

export async function finishRun(
	run: Run,
	{ answer, isStopped, ...found }: Found,
): Promise<ChainResponse> {
	const { request, order, deps, output, budgets, breaker, failures } = run;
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
		budgetDenial: budgets.denial,
		unpriced: budgets.unpriced,
	};
}
