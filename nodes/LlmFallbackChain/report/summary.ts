import { sumBy } from '../../shared/base/collections';
import type { Outcome } from '../../shared/engine/outcome';
import type { Usage } from '../../shared/engine/result';
import type { ExecutionLink } from '../../shared/n8n/origin';
import {
	groupBy,
	NOT_TIMED,
	STOPPED,
	type CallCount,
	type Percentiles,
	type RequestCount,
	type Stats,
	type Totals,
} from '../../shared/stores/stats';
import { iso } from './format';
import type { StoredChain } from './stored';

export const sumOf = (lines: Array<{ count: number }>): number =>
	sumBy(lines, ({ count }) => count);

/** Answered by a row just then, not from the cache. */
const isLive = ({ outcome }: RequestCount): boolean =>
	outcome === 'answered' || outcome === 'failed_over';

/** Whether the rows had their chance. */
const wasAsked = ({ outcome }: RequestCount): boolean =>
	outcome !== 'cached' && !NOT_TIMED.includes(outcome);

const ratio = (part: number, whole: number) => (whole === 0 ? null : part / whole);

/** The cost is that of the priced calls, and null only if none of those cost anything. */
function usageOf(lines: Totals[]): Usage {
	const sum = (key: keyof Totals) => sumBy(lines, (line) => line[key]);
	const [costUsd, unpriced] = [sum('costUsd'), sum('unpriced')];
	return {
		input_tokens: sum('inputTokens'),
		output_tokens: sum('outputTokens'),
		cost_usd: unpriced > 0 && costUsd === 0 ? null : Number(costUsd.toPrecision(12)),
		unpriced_calls: unpriced,
	};
}

function failuresByCause(calls: CallCount[]): Record<string, number> {
	const counts = groupBy(calls, ({ reason }) => reason).flatMap(([reason, own]) =>
		reason && reason !== STOPPED ? [[reason, sumOf(own)] as const] : [],
	);
	return Object.fromEntries(counts.sort((a, b) => b[1] - a[1] || a[0].localeCompare(b[0])));
}

function firstTokenOf({ firstTokenMs }: Stats, row: string | null): Percentiles {
	const { p50 = null, p95 = null } = firstTokenMs.find(({ provider }) => provider === row) ?? {};
	return { p50, p95 };
}

function outcomesOf(requests: RequestCount[]) {
	const count = (outcome: Outcome) => sumOf(requests.filter((line) => line.outcome === outcome));
	const byPrimary = sumOf(requests.filter((line) => line.byPrimary));
	return {
		requests: sumOf(requests),
		primary_hit_rate: ratio(byPrimary, sumOf(requests.filter(wasAsked))),
		failed_over: count('failed_over'),
		stale: count('stale'),
		degraded: count('degraded'),
		over_budget: count('over_budget'),
		cached: count('cached'),
		stopped: count('stopped'),
	};
}

function byRow(stats: Stats) {
	const asked = sumOf(stats.requests.filter(wasAsked));
	const answers = stats.requests.filter(isLive);
	const rows = groupBy(stats.calls, ({ provider }) => provider).map(([provider, calls]) => {
		const answered = sumOf(answers.filter((line) => line.provider === provider));
		return {
			provider,
			answered,
			share: ratio(answered, asked),
			calls: sumOf(calls),
			failures: failuresByCause(calls),
			usage: usageOf(calls),
			first_token_ms: firstTokenOf(stats, provider),
		};
	});
	return rows.sort((a, b) => b.answered - a.answered || a.provider.localeCompare(b.provider));
}

export function figuresOfChain({ chain, stats: { requests, calls } }: StoredChain) {
	const isOwn = (line: { chain: string }) => line.chain === chain;
	return { ...outcomesOf(requests.filter(isOwn)), usage: usageOf(calls.filter(isOwn)) };
}

/** A period's figures, under their public names. */
export function summarise(stats: Stats, linkTo: ExecutionLink) {
	const { requests, calls, callers, latencyMs, recentFailures, recentTroubles } = stats;
	const spentOn = (purpose: CallCount['purpose']) => {
		const own = calls.filter((call) => call.purpose === purpose);
		return { calls: sumOf(own), usage: usageOf(own) };
	};

	return {
		...outcomesOf(requests),
		providers: byRow(stats),
		failures: failuresByCause(calls),
		latency_ms: latencyMs,
		first_token_ms: firstTokenOf(stats, null),
		usage: usageOf(calls),
		beyond_primary: { failover: spentOn('failover'), repair: spentOn('repair') },
		callers: callers.map((line) => ({
			caller: line.scope || null,
			requests: line.requests,
			calls: line.count,
			usage: usageOf([line]),
		})),
		troubled_requests: recentTroubles.map((request) => ({
			at: iso(request.at),
			chain: request.chain,
			caller: request.scope || null,
			outcome: request.outcome,
			final_provider: request.provider,
			cause: request.cause,
			failures: request.failures.map(({ provider, reason }) => ({ provider, fail_reason: reason })),
			request_id: request.requestId,
			execution_id: request.executionId,
			execution_url: linkTo(request.workflowId, request.executionId) ?? null,
		})),
		recent_failures: recentFailures.map(({ at, provider, model, httpStatus, reason, message }) => ({
			at: iso(at),
			provider,
			model,
			http_status: httpStatus,
			fail_reason: reason,
			message,
		})),
	};
}
