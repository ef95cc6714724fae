import { openIncidents, type History, type Incident } from '../../shared/health/incidents';
import { groupBy } from '../../shared/stores/stats';
import type { StoredChain } from './chains';
import { iso } from './format';

const MOST_LISTED = 200;
/** A row that comes and goes within this time has one incident. */
const SHORTEST_PAUSE_MS = 300_000;

type Merged = Incident & { chains: string[] };

function join(one: Merged, later: Merged): Merged {
	return {
		...one,
		lastAt: Math.max(one.lastAt, later.lastAt),
		endedAt: one.endedAt && later.endedAt && Math.max(one.endedAt, later.endedAt),
		failures: one.failures + later.failures,
		chains: [...new Set([...one.chains, ...later.chains])],
	};
}

/** One vendor's bad hour shows in every chain that uses it, and is one incident. */
function merge(incidents: Merged[]): Merged[] {
	const oldestFirst = incidents.toSorted((a, b) => a.startedAt - b.startedAt);
	return groupBy(oldestFirst, ({ row, cause }) => [row, cause]).flatMap(([, alike]) => {
		const merged: Merged[] = [];
		for (const incident of alike) {
			const last = merged.at(-1);
			const overlaps = last && incident.startedAt <= last.lastAt + SHORTEST_PAUSE_MS;
			if (overlaps) merged[merged.length - 1] = join(last, incident);
			else merged.push(incident);
		}
		return merged;
	});
}

/** The incidents that reach into a period, the newest first, and the time from which none is missing. */
export function incidentsOf(
	chains: StoredChain[],
	histories: Map<string, History>,
	{ from, to }: { from: number; to: number },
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
		wholeFrom: Math.max(leftOut?.lastAt ?? from, ...gaps),
		lines: listed.map(({ row, cause, chains, failures, startedAt, lastAt, endedAt }) => ({
			provider: row,
			cause,
			chains,
			failures,
			started_at: iso(startedAt),
			last_failed_at: iso(lastAt),
			ended_at: iso(endedAt),
			length_seconds: Math.round((lastAt - startedAt) / 1000),
		})),
	};
}
