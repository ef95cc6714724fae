import { needsAction } from '../chat/failures';
import { allOf, cellOf } from '../engine/cells';
import type { Store } from '../engine/store';
import type { NodeHealth, Trouble } from './health';

const MOST_KEPT = 300;

/** The history is kept out of a chain's snapshot, which every request reads, under a name that no chain can have. */
const HISTORY = ' history';
const KIND = 'incidents';

/** An outage, or a row's trouble that was more than one passing failure. */
export interface Incident extends Trouble {
	/** Null for an outage. */
	row: string | null;
	/** When it was seen to be over. */
	endedAt?: number;
}

/** One chain's past incidents, the oldest first. */
export interface History {
	incidents: Incident[];
	/** The end of the newest incident that was dropped to make room. */
	droppedUpTo?: number;
}

export function openIncidents(node: NodeHealth | undefined): Incident[] {
	const ofRows = (node?.rows ?? []).flatMap(({ name, trouble }) =>
		trouble && (trouble.failures > 1 || needsAction(trouble.cause))
			? { ...trouble, row: name }
			: [],
	);
	return node?.outage ? [{ ...node.outage, row: null }, ...ofRows] : ofRows;
}

export function endedBetween(before: NodeHealth | undefined, after: NodeHealth | undefined) {
	const open = openIncidents(after);
	return openIncidents(before).filter(
		({ row, startedAt }) => !open.some((one) => one.row === row && one.startedAt === startedAt),
	);
}

export async function addToHistory(store: Store, chain: string, ended: Incident[]): Promise<void> {
	if (ended.length === 0) return;
	await store.update(cellOf<History>(HISTORY, KIND, chain), (history, now) => {
		const all = [...(history?.incidents ?? []), ...ended.map((one) => ({ ...one, endedAt: now }))];
		const droppedUpTo = all.at(-MOST_KEPT - 1)?.endedAt ?? history?.droppedUpTo;
		return { incidents: all.slice(-MOST_KEPT), droppedUpTo };
	});
}

/** By chain. */
export const readHistories = async (store: Store): Promise<Map<string, History>> =>
	new Map(allOf<History>((await store.read(HISTORY)).cells, KIND));
