import type { Usage } from '../../shared/engine/result';
import {
	addUp,
	groupBy,
	STOPPED,
	type CallCount,
	type Percentiles,
	type RequestCount,
	type Stats,
	type Totals,
} from '../../shared/stores/stats';
import type { CircuitLine } from './circuits';

export const sumOf = (lines: Array<{ count: number }>): number =>
	lines.reduce((sum, { count }) => sum + count, 0);

/** Answered by a row just then, not from the cache. */
export const isLive = ({ status, cached }: RequestCount): boolean =>
	status === 'success' && !cached;

/** Whether the rows had their chance: the cache did not answer, and the caller did not leave. */
const wasAsked = ({ status, cached }: RequestCount): boolean => !cached && status !== STOPPED;

const ratio = (part: number, whole: number) => (whole === 0 ? null : part / whole);

/** The cost is that of the priced calls, and null only if none of those cost anything. */
function usageOf(lines: Totals[]): Usage {
	const { inputTokens, outputTokens, costUsd, unpriced } = addUp(lines);
	return {
		input_tokens: inputTokens,
		output_tokens: outputTokens,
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
	const count = (test: (line: RequestCount) => boolean) => sumOf(requests.filter(test));
	return {
		requests: sumOf(requests),
		primary_hit_rate: ratio(
			count(({ byPrimary }) => byPrimary),
			count(wasAsked),
		),
		stale: count(({ status }) => status === 'stale'),
		degraded: count(({ status }) => status === 'degraded'),
		cached: count(({ cached }) => cached),
		stopped: count(({ status }) => status === STOPPED),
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

function byChain({ requests, calls }: Stats) {
	const callsOf = new Map(groupBy(calls, ({ chain }) => chain));
	return groupBy(requests, ({ chain }) => chain)
		.map(([chain, own]) => ({
			chain,
			...outcomesOf(own),
			usage: usageOf(callsOf.get(chain) ?? []),
		}))
		.sort((a, b) => b.requests - a.requests || a.chain.localeCompare(b.chain));
}

/** A period's figures, under their public names. */
export function summarise(stats: Stats) {
	const { requests, calls, callers, latencyMs, recentFailures } = stats;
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
		chains: byChain(stats),
		recent_failures: recentFailures.map(({ at, provider, model, httpStatus, reason, message }) => ({
			at: new Date(at).toISOString(),
			provider,
			model,
			http_status: httpStatus,
			fail_reason: reason,
			message,
		})),
	};
}

export interface ChainStatus extends ReturnType<typeof summarise> {
	/** Null when it covers all chains. */
	chain: string | null;
	period_hours: number;
	/** The start of the period, or a later time if the log is not whole before it. */
	covered_from: string;
	circuits: CircuitLine[];
	warnings: string[];
}
