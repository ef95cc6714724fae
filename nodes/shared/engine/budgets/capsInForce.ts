/** Each node keeps its caps in the store, for a report that does not have the node's settings. */

import { isHashedName } from '../callerName';
import { allOf, cellOf, valueOf, type CellValue } from '../cells';
import type { Snapshot, Store } from '../store';
import { callerCaps, namedCallers, sharedCaps, spendQuery, useOf } from './caps';
import type { Budgeted, CallerBudgets, Cap, CapUse } from './caps';
import { dayOf, PERIODS } from './periods';

const KIND = 'caps';
/** A node that has not run for longer than any period has most likely been deleted. */
const UNUSED_DAYS = 31;

interface NodeCaps extends CallerBudgets {
	shared: Cap[];
	/** The last day on which the node ran. */
	day: number;
}

/** To store with a request's log entry: the node's caps, if they are not stored as they are. */
export function unsavedCaps(request: Budgeted, { cells, now }: Snapshot, nodeId = ''): CellValue[] {
	const { policy } = request;
	const cell = cellOf<NodeCaps>(policy.chainName, KIND, nodeId);
	const stored = valueOf(cells, cell);
	const value: NodeCaps = {
		shared: sharedCaps(request),
		scopeDailyBudgetUsd: policy.scopeDailyBudgetUsd,
		scopeMonthlyBudgetUsd: policy.scopeMonthlyBudgetUsd,
		callerDailyBudgetsUsd: policy.callerDailyBudgetsUsd,
		callerMonthlyBudgetsUsd: policy.callerMonthlyBudgetsUsd,
		day: dayOf(now),
	};
	if (!hasAny(value) && !(stored && hasAny(stored))) return [];
	return JSON.stringify(value) === JSON.stringify(stored) ? [] : [{ cell, value }];
}

const hasAny = (caps: NodeCaps): boolean =>
	caps.shared.length + callerCaps(caps, '').length + namedCallers(caps).length > 0;

/** Nodes that share a chain often have the same caps. */
const distinct = (caps: Cap[]): Cap[] => [
	...new Map(caps.map((cap) => [JSON.stringify(cap), cap])).values(),
];

/** The caps of a chain, of its rows, of `callers` and of each caller with an amount of its own. */
export async function capsIn(store: Store, chain: string, callers: string[]): Promise<CapUse[]> {
	const { cells, now, spend } = await store.read(chain, { spend: { periods: PERIODS } });
	const nodes = allOf<NodeCaps>(cells, KIND)
		.map(([, caps]) => caps)
		.filter(({ day }) => day >= dayOf(now) - UNUSED_DAYS);
	const uses = distinct(nodes.flatMap(({ shared }) => shared)).map((cap) => useOf(cap, spend));

	const known = callers.filter((caller) => caller && !isHashedName(caller));
	for (const caller of new Set([...known, ...nodes.flatMap(namedCallers)])) {
		const caps = distinct(nodes.flatMap((node) => callerCaps(node, caller)));
		if (caps.length === 0) continue;
		const { spend: ofCaller } = await store.read(chain, { spend: spendQuery(caps) });
		uses.push(...caps.map((cap) => useOf(cap, ofCaller)));
	}
	return uses;
}
