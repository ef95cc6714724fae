import type { Answer } from './askRow';
import { askRows } from './askRows';
import { answerQuery, reuse, type CachePlan } from './cache';
import type { Result } from './result';
import type { Run } from './run';
import type { StoredAnswer } from './store';

export type Found = Pick<Result, 'status' | 'output'> & Partial<Result> & { answer?: Answer };

const CONTINUED =
	'A row stopped in mid-answer, so two models, or two calls of one, wrote this text.';

/**
 * The order of fallbacks: a fresh answer from the cache, the rows, a stale answer, the degraded
 * message. It throws only when the request is stopped.
 */
export async function findAnswer(
	run: Run,
	cache: CachePlan,
	cached?: StoredAnswer,
): Promise<Found> {
	const { request, deps, output, log, failures } = run;
	const { policy, rules } = request;
	const fresh = await reuse(cached, rules, deps);
	if (fresh) return { status: 'success', ...fresh, cached: true };

	const ending = await askRows(run);
	await failures.settle(ending.type === 'ok' ? ending.permit.id.key : undefined);
	if (ending.type === 'ok') {
		const { reply, parsed, modelId: model, row } = ending;
		const text = output.finish(reply.text);
		if (output.isContinued) log.warnings.push(CONTINUED);
		const item = { output: text, parsed, model, final_provider: row.name };
		return { status: 'success', ...item, answer: { ...ending, reply: { ...reply, text } } };
	}

	if (ending.type !== 'abort' && cache.stale && !output.shown) {
		const query = await answerQuery(request, cache.stale, deps);
		const { answer: stored } = await deps.store.read(policy.chainName, { answer: query });
		const stale = await reuse(stored, rules, deps);
		if (stale) return { status: 'stale', ...stale };
	}

	deps.signal?.throwIfAborted();
	const degraded = { status: 'degraded', output: output.shown || policy.degradedMessage } as const;
	return log.isOverBudget ? { ...degraded, status_code: 429 } : degraded;
}
