import { totalUsage } from '../../shared/engine/result';
import type { RequestCount, Stats } from '../../shared/stores/storage';
import type { CircuitLine } from './circuits';

export const sumOf = (lines: Array<{ count: number }>): number =>
	lines.reduce((sum, { count }) => sum + count, 0);

/** Answered by a row just then, not from the cache. */
export const isLive = ({ status, cached }: RequestCount): boolean =>
	status === 'success' && !cached;

const ratio = (part: number, whole: number) => (whole === 0 ? null : part / whole);

function failuresByCause(calls: Stats['calls']): Record<string, number> {
	const reasons = new Set(calls.flatMap(({ reason }) => reason ?? []));
	const counts = [...reasons].map(
		(cause) => [cause, sumOf(calls.filter(({ reason }) => reason === cause))] as const,
	);
	return Object.fromEntries(counts.sort((a, b) => b[1] - a[1] || a[0].localeCompare(b[0])));
}

/** A period's figures, under their public names. Shares leave out requests that needed no call. */
export function summarise({ requests, calls, latencyMs, recentFailures }: Stats) {
	const count = (test: (line: RequestCount) => boolean) => sumOf(requests.filter(test));
	const asked = count(({ cached }) => !cached);

	const providers = [...new Set(calls.map(({ provider }) => provider))].map((provider) => {
		const own = calls.filter((call) => call.provider === provider);
		const answered = count((line) => isLive(line) && line.provider === provider);
		return {
			provider,
			answered,
			share: ratio(answered, asked),
			calls: sumOf(own),
			failures: failuresByCause(own),
			usage: totalUsage(own),
		};
	});

	return {
		requests: sumOf(requests),
		primary_hit_rate: ratio(
			count(({ byPrimary }) => byPrimary),
			asked,
		),
		stale: count(({ status }) => status === 'stale'),
		degraded: count(({ status }) => status === 'degraded'),
		cached: count(({ cached }) => cached),
		providers: providers.sort(
			(a, b) => b.answered - a.answered || a.provider.localeCompare(b.provider),
		),
		failures: failuresByCause(calls),
		latency_ms: latencyMs,
		usage: totalUsage(calls),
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
	chain: string;
	period_hours: number;
	circuits: CircuitLine[];
	warnings: string[];
}
