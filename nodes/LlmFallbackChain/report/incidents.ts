import { openIncidents, type History, type Incident } from '../../shared/health/incidents';
import { iso } from './format';
import { startOfBucket, type Log, type StoredChain } from './stored';

const MOST_LISTED = 200;
/** A row that comes and goes within this time has one incident. */
const SHORTEST_PAUSE_MS = 300_000;

type Merged = Incident & { chains: string[] };

/** One vendor's bad hour shows in every chain that uses it, and is one incident. */
function merge(incidents: Merged[]): Merged[] {
	const merged: Merged[] = [];
	for (const next of incidents.toSorted((a, b) => a.startedAt - b.startedAt)) {
		const last = merged.findLast(({ row, cause }) => row === next.row && cause === next.cause);
		if (!last || next.startedAt > last.lastAt + SHORTEST_PAUSE_MS) {
			merged.push(next);
			continue;
		}
		last.lastAt = Math.max(last.lastAt, next.lastAt);
		last.endedAt &&= next.endedAt && Math.max(last.endedAt, next.endedAt);
		last.failures += next.failures;
		last.chains = [...new Set([...last.chains, ...next.chains])];
	}
	return merged;
}

/** An earlier release logged requests, but kept no incidents. This is when a chain's were first kept, if that shows. */
function keptFrom(stored: StoredChain): number {
	const { chain, nodes, now, stats, from } = stored;
	const firstAt = Math.min(now, ...nodes.map(({ firstRequestAt }) => firstRequestAt));
	const isEarlier = (bucket: number) =>
		nodes.length === 0 || startOfBucket(stored, bucket + 1) <= firstAt;
	return stats.requests.some((line) => line.chain === chain && isEarlier(line.bucket))
		? firstAt
		: from;
}

/** The incidents that reach into a period, the newest first, and the time from which none is missing. */
export function incidentsOf(
	chains: StoredChain[],
	histories: Map<string, History>,
	{ from, to }: Log,
) {
	const all = chains.flatMap(({ chain, nodes }) =>
		[...(histories.get(chain)?.incidents ?? []), ...nodes.flatMap(openIncidents)]
			.filter(({ startedAt, lastAt }) => lastAt > from && startedAt <= to)
			.map((incident) => ({ ...incident, chains: [chain] })),
	);
	const listed = merge(all).sort((a, b) => b.lastAt - a.lastAt);
	const [leftOut] = listed.splice(MOST_LISTED);
	listed.sort((a, b) => b.startedAt - a.startedAt);
	const gaps = chains.map(({ chain }) => histories.get(chain)?.droppedUpTo ?? from);
	return {
		incidents: listed.map(({ row, cause, chains, failures, startedAt, lastAt, endedAt }) => ({
			provider: row,
			cause,
			chains,
			failures,
			started_at: iso(startedAt),
			last_failed_at: iso(lastAt),
			ended_at: iso(endedAt),
			length_seconds: Math.round((lastAt - startedAt) / 1000),
		})),
		incidents_from: iso(Math.max(leftOut?.lastAt ?? from, ...gaps, ...chains.map(keptFrom))),
	};
}
