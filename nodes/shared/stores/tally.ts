import { getOrMake } from '../base/collections';
import { isTrouble, type Outcome } from '../engine/outcome';
import type { Figures } from './logEntry';
import {
	BUCKETS,
	MOST_CALLERS,
	MOST_RECENT_FAILURES,
	MOST_RECENT_TROUBLES,
	NOT_TIMED,
	STOPPED,
} from './stats';
import type {
	CallCount,
	CallerCount,
	Percentiles,
	Period,
	RecentFailure,
	RecentTrouble,
	RequestCount,
	Stats,
	Totals,
} from './stats';

type Call = Figures['calls'][number];

const NO_CALLS: Totals = { count: 0, inputTokens: 0, outputTokens: 0, costUsd: 0, unpriced: 0 };

function addCall(totals: Totals, { input_tokens, output_tokens, cost_usd }: Call): void {
	totals.count += 1;
	totals.inputTokens += input_tokens;
	totals.outputTokens += output_tokens;
	if (cost_usd === null) totals.unpriced += 1;
	else totals.costUsd += cost_usd;
}

/** Whole milliseconds, counted by value, so that a million need no long sort. */
class Histogram {
	private readonly counts = new Map<number, number>();
	private total = 0;

	add(ms: number): void {
		this.counts.set(ms, (this.counts.get(ms) ?? 0) + 1);
		this.total += 1;
	}

	/** Nearest rank, as Postgres's percentile_disc. */
	percentiles(): Percentiles {
		const values = Float64Array.from(this.counts.keys()).sort();
		const at = (share: number) => {
			let seen = 0;
			return values.find((ms) => (seen += this.counts.get(ms) ?? 0) >= this.total * share) ?? null;
		};
		return { p50: at(0.5), p95: at(0.95) };
	}
}

/** Keeps the first lines of an order, of any number that are added. */
class Top<Line> {
	readonly lines: Line[] = [];

	constructor(
		private readonly size: number,
		private readonly isBefore: (line: Line, other: Line) => boolean,
	) {}

	add(line: Line): void {
		const last = this.lines[this.size - 1];
		if (last && !this.isBefore(line, last)) return;
		const place = this.lines.findIndex((other) => this.isBefore(line, other));
		this.lines.splice(place === -1 ? this.lines.length : place, 0, line);
		this.lines.length = Math.min(this.lines.length, this.size);
	}
}

const isNewer = (line: { at: number }, other: { at: number }): boolean => line.at >= other.at;

const isDearer = (line: CallerCount, other: CallerCount): boolean =>
	(other.costUsd - line.costUsd ||
		other.requests - line.requests ||
		(line.scope < other.scope ? -1 : 1)) < 0;

/** Adds up a period's requests one at a time, each chain's oldest first. */
export class Tally {
	readonly from: number;
	readonly to: number;
	private readonly caller?: string;
	private readonly requests = new Map<string, RequestCount>();
	private readonly calls = new Map<string, CallCount>();
	private readonly callers = new Map<string, CallerCount>();
	private readonly latencies = new Histogram();
	private readonly firstTokens = new Map<string | null, Histogram>();
	private readonly failures = new Top<RecentFailure>(MOST_RECENT_FAILURES, isNewer);
	private readonly troubles = new Map<Outcome, Top<RecentTrouble>>();

	constructor(
		{ lengthMs, endsAt, caller }: Period,
		private readonly now: number,
	) {
		this.caller = caller;
		this.to = endsAt ?? now;
		this.from = this.to - lengthMs;
	}

	add({ chain, at, figures }: { chain: string; at: number; figures: Figures }): void {
		if (figures.drill || at <= this.from || at > this.to) return;
		const { requestId, scope, outcome, provider, byPrimary } = figures;
		if (this.caller !== undefined && scope !== this.caller) return;

		const share = (at - this.from) / (this.to - this.from);
		const bucket = Math.min(BUCKETS - 1, Math.floor(share * BUCKETS));
		const key = [chain, bucket, outcome, provider, byPrimary].join('\0');
		const blank = () => ({ chain, bucket, outcome, provider, byPrimary, count: 0 });
		getOrMake(this.requests, key, blank).count += 1;
		if (!NOT_TIMED.includes(outcome)) this.latencies.add(figures.latencyMs);
		if (isTrouble(outcome)) this.addTrouble(figures, { chain, at });

		const caller = getOrMake(this.callers, scope, () => ({ ...NO_CALLS, scope, requests: 0 }));
		caller.requests += 1;
		for (const call of figures.calls) {
			addCall(caller, call);
			this.addCall(call, chain, at, requestId);
		}
	}

	result(): Omit<Stats, 'startedAt'> {
		const callers = new Top(MOST_CALLERS, isDearer);
		for (const caller of this.callers.values()) callers.add(caller);
		return {
			now: this.now,
			requests: [...this.requests.values()],
			calls: [...this.calls.values()],
			callers: callers.lines,
			latencyMs: this.latencies.percentiles(),
			firstTokenMs: [...this.firstTokens].map(([provider, times]) => ({
				provider,
				...times.percentiles(),
			})),
			recentFailures: this.failures.lines,
			recentTroubles: [...this.troubles.values()]
				.flatMap(({ lines }) => lines)
				.sort((a, b) => b.at - a.at),
		};
	}

	private addTrouble(figures: Figures, request: { chain: string; at: number }): void {
		const { requestId, workflowId, executionId, scope, outcome, provider, cause } = figures;
		const failures = figures.calls.flatMap(({ provider, fail_reason: reason }) =>
			reason && reason !== STOPPED ? { provider, reason } : [],
		);
		const where = { ...request, requestId, workflowId, executionId, scope };
		const newest = getOrMake(
			this.troubles,
			outcome,
			() => new Top<RecentTrouble>(MOST_RECENT_TROUBLES, isNewer),
		);
		newest.add({ ...where, outcome, provider, cause, failures });
	}

	private addCall(call: Call, chain: string, at: number, requestId: string): void {
		const { provider, model, purpose, fail_reason: reason = null, first_token_ms } = call;
		const key = [chain, provider, reason, purpose].join('\0');
		const blank = () => ({ ...NO_CALLS, chain, provider, reason, purpose, lastAt: at });
		const line = getOrMake(this.calls, key, blank);
		addCall(line, call);
		line.lastAt = Math.max(line.lastAt, at);

		if (typeof first_token_ms === 'number') {
			for (const row of [null, provider]) {
				getOrMake(this.firstTokens, row, () => new Histogram()).add(first_token_ms);
			}
		}
		if (reason === null || reason === STOPPED) return;
		const { http_status: httpStatus } = call;
		this.failures.add({ at, requestId, provider, model, reason, httpStatus, message: null });
	}
}
