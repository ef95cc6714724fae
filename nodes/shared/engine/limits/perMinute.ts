import { hasHappened } from '../../base/clock';
import { sumBy } from '../../base/collections';
import { cellOf } from '../cells';
import type { CellStore } from '../store';

const MINUTE_MS = 60_000;

/** The last minute's calls, oldest first. Those of one second share an entry, with the latest time. */
type Calls = Array<[at: number, count: number]>;

const lastMinute = (calls: Calls | undefined, now: number): Calls =>
	(calls ?? []).filter(([at]) => at > now - MINUTE_MS && hasHappened(at, now));

function withCall(calls: Calls | undefined, now: number, limit: number): Calls | undefined {
	const recent = lastMinute(calls, now);
	if (sumBy(recent, ([, count]) => count) >= limit) return calls;
	const [at = -Infinity, count = 0] = recent.at(-1) ?? [];
	const isSameSecond = Math.floor(at / 1000) === Math.floor(now / 1000);
	return isSameSecond ? recent.with(-1, [now, count + 1]) : [...recent, [now, 1]];
}

/** Counts a call against `requestsPerMinute`, across processes. Resolves to 0, or the time to wait. */
export async function countCall(
	store: CellStore,
	chain: string,
	circuitKey: string,
	limit: number | undefined,
): Promise<number> {
	if (limit === undefined) return 0;
	const { now, before, after } = await store.update(
		cellOf<Calls>(chain, 'calls', circuitKey),
		(calls, now) => withCall(calls, now, limit),
	);
	if (after !== before) return 0;
	const [oldest = now] = lastMinute(before, now)[0] ?? [];
	return Math.max(1, oldest + MINUTE_MS - now);
}
