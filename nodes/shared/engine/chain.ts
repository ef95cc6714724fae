import { randomUUID } from 'node:crypto';
import { AttemptLog } from './attemptLog';
import { CircuitBreaker, type CircuitChange } from './breaker/breaker';
import { planCache, reuse, type CachePlan } from './cache';
import type { Win } from './contender';
import { Deadline } from './deadline';
import type { Reply } from './model';
import { isDrill } from './policy';
import { resultOf, type Result, type Status } from './result';
import { askRows } from './rounds';
import type { ResolvedRequest, Run, Deps } from './run';
import type { StoredAnswer } from './store';
import { askingForJson } from './validation/askForJson';

export interface Conclusion {
	result: Result;
	/** Present when a row answered just now. */
	reply?: Reply;
	/** Whether that row was not the first in line. */
	failedOver: boolean;
	circuitChanges: CircuitChange[];
}

interface Ending {
	status: Status;
	fields: Pick<Result, 'output'> & Partial<Result>;
	win?: Win;
}

/** The whole story of a request: a fresh answer, the rows, a stale answer, an apology. */
async function findAnswer(run: Run, cache: CachePlan, young?: StoredAnswer): Promise<Ending> {
	const fresh = await reuse(run, young);
	if (fresh) return { status: 'success', fields: { ...fresh, cached: true } };

	const win = await askRows(run);
	if (typeof win === 'object') {
		const { reply, parsed, model, row } = win;
		const fields = { output: reply.text, parsed, model, final_provider: row.name };
		return { status: 'success', fields, win };
	}

	if (win !== 'stop' && cache.stale) {
		const { answer } = await run.store.read(run.policy.chainName, cache.stale);
		const stale = await reuse(run, answer);
		if (stale) return { status: 'stale', fields: stale };
	}

	run.signal?.throwIfAborted();
	return { status: 'degraded', fields: { output: run.policy.degradedMessage } };
}

/** Answers one request and records it. It rejects only when `world.stop` fires. */
export async function runChain(job: ResolvedRequest, deps: Deps): Promise<Conclusion> {
	const { policy } = job;
	const { store, clock } = deps;
	deps.signal?.throwIfAborted();
	const startedAt = clock.now();
	const requestId = randomUUID();
	const cache = planCache(job);

	const snapshot = await store.read(policy.chainName, cache.fresh);
	const deadline = new Deadline(policy.totalTimeoutMs, clock);
	const breaker = new CircuitBreaker(requestId, policy, store, deadline, snapshot);
	const log = new AttemptLog();
	log.warnings.push(...cache.warnings);
	const prompt = askingForJson(job.prompt, job.rules);
	const run = { ...job, ...deps, prompt, deadline, breaker, log };

	const { status, fields, win } = await findAnswer(run, cache, snapshot.answer);
	const result = resultOf(status, {
		...fields,
		...log.summary(),
		drill: isDrill(policy),
		latency_ms: Math.round(clock.now() - startedAt),
		prompt_hash: cache.promptHash,
		request_id: requestId,
	});

	const byPrimary = win !== undefined && win.row === job.rows[0];
	const latest = await store.save({
		policy,
		result,
		byPrimary,
		messages: job.prompt.messages,
		attempts: log.attempts,
		answeredBy: result.drill ? undefined : win?.pass.id,
		cacheForMs: win ? cache.keepForMs : 0,
	});
	if (win) await breaker.reportAnswer(win.pass, latest);

	const failedOver = win !== undefined && !byPrimary;
	return { result, reply: win?.reply, failedOver, circuitChanges: breaker.changes };
}
