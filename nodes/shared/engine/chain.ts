import { askRows } from './rows/askRows';
import { AnswerCache } from './cache';
import { finishRun, type Found } from './finish';
import type { ResolvedRequest } from './resolvedRequest';
import type { ChainResponse } from './response';
import { startRun, type Run } from './run';
import { Deadline } from './timeouts/deadline';
import type { Deps } from './deps';

/** Answers one request, and logs it however it ends. It rejects only when `deps.signal` aborts. */
export async function runChain(request: ResolvedRequest, deps: Deps): Promise<ChainResponse> {
	deps.signal?.throwIfAborted();
	const cache = new AnswerCache(request, deps);
	const deadline = new Deadline(deps.clock, request.policy.totalTimeoutMs, request.longestWaitMs);
	return cache.afterIdenticalRequest(async () => {
		deadline.countWait(deps.clock.now() - deadline.startedAt);
		const run = await startRun(request, deps, cache, deadline);
		const found = await findAnswer(run).catch(async (stop: unknown) => {
			await run.failures.settle();
			const response = await finishRun(run, {
				status: 'degraded',
				output: run.output.shown,
				isStopped: true,
			});
			await deps.onStopped?.(response);
			throw stop;
		});
		return finishRun(run, found);
	});
}

/** The order of fallbacks: a fresh answer from the cache, the rows, a stale answer, the degraded message. */
async function findAnswer(run: Run): Promise<Found> {
	const { request, deps, cache, output, failures } = run;
	const fresh = await cache.recheck(run.snapshot.answer);
	if (fresh) return { status: 'success', cached: true, ...fresh };

	const ending = await askRows(run);
	await failures.settle(ending.type === 'ok' ? ending.permit.id.key : undefined);
	if (ending.type === 'ok') {
		const { reply, parsed, modelId: model, row } = ending;
		const text = output.finish(reply.text);
		const answer = { ...ending, reply: { ...reply, text } };
		return { status: 'success', output: text, parsed, model, final_provider: row.name, answer };
	}

	const stale = ending.type !== 'refused' && !output.shown && (await cache.findStale());
	if (stale) return { status: 'stale', ...stale };

	deps.signal?.throwIfAborted();
	return { status: 'degraded', output: output.shown || request.policy.degradedMessage };
}
