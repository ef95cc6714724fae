import { LRUCache } from 'lru-cache';
import { clip } from '../../base/text';
import { figuresOf, type Figures, type LogEntry } from '../logEntry';
import type { Period, Stats } from '../stats';
import { Tally } from '../tally';

const MOST_REQUESTS = 50_000;
const MOST_MESSAGES = 500;
const LONGEST_MESSAGE = 2000;

/** The figures of the newest requests of all chains together. It holds no prompt and no answer. */
export class MemoryLog {
	/** A ring, in which `next` is the oldest. */
	private readonly requests: Array<{ chain: string; at: number; figures: Figures }> = [];
	private next = 0;
	private droppedUpTo?: number;
	/** The messages of the newest failures, by request, row and reason. */
	private readonly messages = new LRUCache<string, string>({ max: MOST_MESSAGES });

	constructor(private readonly startedAt: number) {}

	add(entry: LogEntry, at: number): void {
		this.droppedUpTo = this.requests[this.next]?.at ?? this.droppedUpTo;
		this.requests[this.next] = { chain: entry.chain, at, figures: figuresOf(entry) };
		this.next = (this.next + 1) % MOST_REQUESTS;
		for (const { provider, fail_reason: reason, message } of entry.row.calls) {
			if (!reason || !message) continue;
			const key = [entry.row.request_uuid, provider, reason].join();
			this.messages.set(key, clip(message, LONGEST_MESSAGE));
		}
	}

	setExecution(requestId: string, executionId: string): void {
		const request = this.requests.findLast(({ figures }) => figures.requestId === requestId);
		if (request) request.figures.executionId = executionId;
	}

	chains(): string[] {
		return this.requests.map(({ chain }) => chain);
	}

	stats(chain: string | undefined, period: Period, now: number): Stats {
		const tally = new Tally(period, now);
		for (const request of [
			...this.requests.slice(this.next),
			...this.requests.slice(0, this.next),
		]) {
			if (chain === undefined || request.chain === chain) tally.add(request);
		}
		const { startedAt, droppedUpTo } = this;
		return this.withMessages({ ...tally.result(), startedAt, droppedUpTo });
	}

	/** Fills in the messages that a log leaves out, where this process remembers them. */
	withMessages(stats: Stats): Stats {
		const recentFailures = stats.recentFailures.map((failure) => {
			const { requestId, provider, reason, message } = failure;
			const remembered = this.messages.peek([requestId, provider, reason].join());
			return { ...failure, message: message ?? remembered ?? null };
		});
		return { ...stats, recentFailures };
	}
}
