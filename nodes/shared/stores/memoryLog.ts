import { clip } from '../base/text';
import type { FailReason } from '../engine/failures';
import { totalUsage, type Usage } from '../engine/result';
import type { RequestRecord } from '../engine/store';
import {
	BUCKETS,
	MOST_RECENT_FAILURES,
	type RecentFailure,
	type RequestCount,
	type Stats,
} from './storage';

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
	since(chain: string, from: number): T[] {
		return [...this.entries.slice(this.next), ...this.entries.slice(0, this.next)].filter(
			(entry) => entry.chain === chain && entry.at > from,
		);
	}
}

function groupBy<T, Key>(entries: T[], keyOf: (entry: T) => Key): Array<[Key, T[]]> {
	const groups = new Map<string, [Key, T[]]>();
	for (const entry of entries) {
		const key = keyOf(entry);
		const group = groups.get(JSON.stringify(key));
		if (group) group[1].push(entry);
		else groups.set(JSON.stringify(key), [key, [entry]]);
	}
	return [...groups.values()];
}

/** Nearest rank, as Postgres's percentile_disc. */
const percentile = (sorted: number[], share: number) =>
	sorted[Math.ceil(sorted.length * share) - 1] ?? null;

type LoggedRequest = Entry & Omit<RequestCount, 'bucket' | 'count'> & { latencyMs: number };
type LoggedCall = Entry & Usage & { provider: string; reason: FailReason | null };

/** The figures of recent requests. It holds no prompt and no answer. */
export class MemoryLog {
	private readonly requests = new Ring<LoggedRequest>(MOST_ENTRIES);
	private readonly calls = new Ring<LoggedCall>(MOST_ENTRIES);
	private readonly failures = new Ring<Entry & { failure: RecentFailure }>(MOST_FAILURE_MESSAGES);

	add({ policy, result, attempts, byPrimary }: RequestRecord, at: number): void {
		if (result.drill) return;
		const chain = policy.chainName;
		const { status, final_provider: provider, cached, latency_ms: latencyMs } = result;
		this.requests.add({ chain, at, status, provider, cached, byPrimary, latencyMs });

		for (const { attempt, usage } of attempts) {
			const { provider, model, http_status: httpStatus, fail_reason: reason = null } = attempt;
			const { input_tokens, output_tokens, cost_usd } = usage;
			this.calls.add({ chain, at, provider, reason, input_tokens, output_tokens, cost_usd });
			if (!reason) continue;
			const message = policy.logText ? clip(attempt.message ?? '', 2000) : null;
			this.failures.add({
				chain,
				at,
				failure: { at, provider, model, httpStatus, reason, message },
			});
		}
	}

	stats(chain: string, periodMs: number, now: number): Stats {
		const from = now - periodMs;
		const requests = this.requests.since(chain, from);
		const latencies = requests.map((request) => request.latencyMs).sort((a, b) => a - b);
		const bucketOf = (at: number) =>
			Math.min(BUCKETS - 1, Math.floor(((at - from) / periodMs) * BUCKETS));
		return {
			now,
			requests: groupBy(requests, ({ at, status, provider, cached, byPrimary }) => {
				return { bucket: bucketOf(at), status, provider, cached, byPrimary };
			}).map(([key, group]) => ({ ...key, count: group.length })),
			calls: groupBy(this.calls.since(chain, from), ({ provider, reason }) => ({
				provider,
				reason,
			})).map(([key, group]) => ({ ...key, ...totalUsage(group), count: group.length })),
			latencyMs: { p50: percentile(latencies, 0.5), p95: percentile(latencies, 0.95) },
			recentFailures: this.failures
				.since(chain, from)
				.slice(-MOST_RECENT_FAILURES)
				.map(({ failure }) => failure)
				.reverse(),
			complete: Math.max(this.requests.droppedAt, this.calls.droppedAt) <= from,
		};
	}
}
