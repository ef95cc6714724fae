import { cellOf } from '../cells';
import type { Store } from '../store';

const MINUTE_MS = 60_000;

/** The last minute's calls, oldest first. Those of one second share an entry, with the latest time. */
type Calls = Array<[at: number, count: number]>;

function withCall(calls: Calls, now: number, limit: number): Calls | undefined {
	const recent = calls.filter(([at]) => at > now - MINUTE_MS);
	if (recent.reduce((sum, [, count]) => sum + count, 0) >= limit) return undefined;
	const [at = -Infinity, count = 0] = recent.at(-1) ?? [];
	const isSameSecond = Math.floor(at / 1000) === Math.floor(now / 1000);
	return isSameSecond ? recent.with(-1, [now, count + 1]) : [...recent, [now, 1]];
}

/** Counts a call against `requestsPerMinute`, across processes. Resolves to 0, or the time to wait. */
export async function countCall(
	store: Store,
	chain: string,
	circuitKey: string,
	limit: number,
): Promise<number> {
	const { now, before, after } = await store.update(
		cellOf<Calls>(chain, 'calls', circuitKey),
		(calls, now) => withCall(calls ?? [], now, limit) ?? calls,
	);
	if (after !== before) return 0;
	const [oldest = now] = before?.find(([at]) => at > now - MINUTE_MS) ?? [];
	return Math.max(1, oldest + MINUTE_MS - now);
}
