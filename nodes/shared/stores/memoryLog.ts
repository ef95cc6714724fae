import { clip } from '../base/text';
import type { RequestRecord } from '../engine/store';
import { callerOf, callsOf } from './logEntry';
import { addUp, BUCKETS, groupBy, MOST_CALLERS, MOST_RECENT_FAILURES } from './stats';
import type {
	CallCount,
	CallerCount,
	Percentiles,
	RecentFailure,
	RequestCount,
	Stats,
} from './stats';

const MOST_ENTRIES = 50_000;
const MOST_FAILURE_MESSAGES = 500;

interface Entry {
	chain: string;
	at: number;
}

/** Keeps the newest entries of all chains together. */
class Ring<T extends Entry> {
	/** The time of the newest entry that was pushed out. */
	droppedAt = -Infinity;
	private readonly entries: T[] = [];
	private next = 0;

	constructor(private readonly size: number) {}

	add(entry: T): void {
		this.droppedAt = this.entries[this.next]?.at ?? this.droppedAt;
		this.entries[this.next] = entry;
		this.next = (this.next + 1) % this.size;
	}

	/** Oldest first. */
	since(chain: string | undefined, from: number): T[] {
		return [...this.entries.slice(this.next), ...this.entries.slice(0, this.next)].filter(
			(entry) => (chain === undefined || entry.chain === chain) && entry.at > from,
		);
	}
}

/** Nearest rank, as Postgres's percentile_disc. */
function percentiles(values: number[]): Percentiles {
	const sorted = Float64Array.from(values).sort();
	const at = (share: number) => sorted[Math.ceil(sorted.length * share) - 1] ?? null;
	return { p50: at(0.5), p95: at(0.95) };
}

type LoggedRequest = Entry &
	Omit<RequestCount, 'bucket' | 'count'> & { scope: string; latencyMs: number };
type LoggedCall = Entry &
	Omit<CallCount, 'lastAt'> & { scope: string; firstTokenMs: number | null };

function callersOf(requests: LoggedRequest[], calls: LoggedCall[]): CallerCount[] {
	const callsByScope = new Map(groupBy(calls, ({ scope }) => scope));
	return groupBy(requests, ({ scope }) => scope)
		.map(([scope, own]) => ({
			scope,
			requests: own.length,
			...addUp(callsByScope.get(scope) ?? []),
		}))
		.sort(
			(a, b) => b.costUsd - a.costUsd || b.requests - a.requests || (a.scope < b.scope ? -1 : 1),
		)
		.slice(0, MOST_CALLERS);
}

function firstTokens(calls: LoggedCall[]): Stats['firstTokenMs'] {
	const byRow = groupBy(calls, ({ provider }): string | null => provider);
	return [[null, calls] as const, ...byRow].map(([provider, own]) => ({
		provider,
		...percentiles(own.flatMap(({ firstTokenMs }) => firstTokenMs ?? [])),
	}));
}

/** The figures of recent requests. It holds no prompt and no answer. */
export class MemoryLog {
	private readonly requests = new Ring<LoggedRequest>(MOST_ENTRIES);
	private readonly calls = new Ring<LoggedCall>(MOST_ENTRIES);
	private readonly failures = new Ring<RecentFailure>(MOST_FAILURE_MESSAGES);

	add(record: RequestRecord, at: number): void {
		const { policy, result, byPrimary } = record;
		if (result.drill) return;
		const [chain, scope] = [policy.chainName, callerOf(policy)];
		const { status, final_provider: provider, cached, latency_ms: latencyMs } = result;
		this.requests.add({ chain, at, scope, status, provider, cached, byPrimary, latencyMs });

		for (const call of callsOf(record)) {
			const { provider, model, purpose, fail_reason: reason = null } = call;
			this.calls.add({
				chain,
				at,
				scope,
				provider,
				model,
				reason,
				purpose,
				firstTokenMs: call.first_token_ms,
				count: 1,
				inputTokens: call.input_tokens,
				outputTokens: call.output_tokens,
				costUsd: call.cost_usd ?? 0,
				unpriced: call.cost_usd === null ? 1 : 0,
			});
			if (!reason) continue;
			const message = call.message && clip(call.message, 2000);
			this.failures.add({
				chain,
				at,
				provider,
				model,
				reason,
				message,
				httpStatus: call.http_status,
			});
		}
	}

	stats(chain: string | undefined, periodMs: number, now: number): Stats {
		const from = now - periodMs;
		const requests = this.requests.since(chain, from);
		const calls = this.calls.since(chain, from);
		const bucketOf = (at: number) =>
			Math.min(BUCKETS - 1, Math.floor(((at - from) / periodMs) * BUCKETS));
		return {
			now,
			requests: groupBy(requests, ({ chain, at, status, provider, cached, byPrimary }) => {
				return { chain, bucket: bucketOf(at), status, provider, cached, byPrimary };
			}).map(([key, group]) => ({ ...key, count: group.length })),
			calls: groupBy(calls, ({ chain, provider, model, reason, purpose }) => {
				return { chain, provider, model, reason, purpose };
			}).map(([key, group]) => ({ ...key, ...addUp(group), lastAt: group.at(-1)?.at ?? from })),
			callers: callersOf(requests, calls),
			latencyMs: percentiles(requests.map(({ latencyMs }) => latencyMs)),
			firstTokenMs: firstTokens(calls),
			recentFailures: this.failures.since(chain, from).slice(-MOST_RECENT_FAILURES).reverse(),
			complete: Math.max(this.requests.droppedAt, this.calls.droppedAt) <= from,
			shortLogs: [],
		};
	}
}
