/** Each node keeps its caps in the store, for a report that does not have the node's settings. */

import { isDeepStrictEqual } from 'node:util';
import { isHashedName } from '../callerName';
import { allOf, cellOf, valueOf, type CellValue } from '../cells';
import type { Snapshot, Store } from '../store';
import { allCaps, callerCaps, isShared, namedCallers, spendQuery, useOf } from './caps';
import type { Budgeted, Cap, CapUse } from './caps';
import { dayOf, PERIODS } from './periods';

const KIND = 'budgets';
/** A node that has not run for longer than any period has most likely been deleted. */
const UNUSED_DAYS = 31;

interface NodeCaps {
	caps: Cap[];
	/** The last day on which the node ran. */
	day: number;
}

/** To store with a request's log entry: the node's caps, if they are not stored as they are. */
export function unsavedCaps(request: Budgeted, { cells, now }: Snapshot, nodeId = ''): CellValue[] {
	const cell = cellOf<NodeCaps>(request.policy.chainName, KIND, nodeId);
	const [stored, caps] = [valueOf(cells, cell), allCaps(request)];
	if (caps.length === 0 && !stored?.caps.length) return [];
	const value = { caps, day: dayOf(now) };
	return isDeepStrictEqual(value, stored) ? [] : [{ cell, value }];
}

/** Nodes that share a chain often have the same caps. */
const distinct = (caps: Cap[]): Cap[] => [
	...new Map(caps.map((cap) => [JSON.stringify(cap), cap])).values(),
];

/** The caps of a chain, of its rows, of `callers` and of each caller with an amount of its own. */
export async function capsIn(store: Store, chain: string, callers: string[]): Promise<CapUse[]> {
	const { cells, now, spend } = await store.read(chain, { spend: { periods: PERIODS } });
	const nodes = allOf<NodeCaps>(cells, KIND)
		.filter(([, { day }]) => day >= dayOf(now) - UNUSED_DAYS)
		.map(([, { caps }]) => caps);
	const uses = distinct(nodes.flat().filter(isShared)).map((cap) => useOf(cap, spend));

	const known = callers.filter((caller) => caller && !isHashedName(caller));
	for (const caller of new Set([...known, ...namedCallers(nodes.flat())])) {
		const caps = distinct(nodes.flatMap((ofNode) => callerCaps(ofNode, caller)));
		if (caps.length === 0) continue;
		const { spend: ofCaller } = await store.read(chain, { spend: spendQuery(caps) });
		uses.push(...caps.map((cap) => useOf(cap, ofCaller)));
	}
	return uses;
}
