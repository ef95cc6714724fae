import { isOutage } from '../alerts/incidents';
import { allOf, cellOf, valueOf, type Cells, type Update } from '../engine/cells';
import type { ChainResponse } from '../engine/response';
import type { ResolvedRequest } from '../engine/resolvedRequest';
import { nodeKeyOf, type Origin, type Store } from '../engine/store';
import { observe, type NodeHealth } from './health';
import { addToHistory, endedBetween } from './incidents';

const KIND = 'health';

export const healthCell = (chain: string, node: string) => cellOf<NodeHealth>(chain, KIND, node);

/** The nodes that have answered for a chain. */
export const nodesIn = (cells: Cells): Array<NodeHealth & { key: string }> =>
	allOf<NodeHealth>(cells, KIND).map(([key, node]) => ({ ...node, key }));

async function change(store: Store, chain: string, node: string, next: Update<NodeHealth>) {
	const { before, after } = await store.update(healthCell(chain, node), next);
	await addToHistory(store, chain, endedBetween(before, after));
}

/** Adds a request to its node's health. One that brings no news costs no call to the store. */
export async function recordHealth(
	store: Store,
	{ rows, policy: { chainName: chain } }: ResolvedRequest,
	response: ChainResponse,
	origin: Origin,
): Promise<void> {
	const { workflowId, workflowName } = origin;
	const { result, state } = response;
	// A drill's outage is simulated, but the calls that it makes are real.
	const seen = {
		workflowId,
		workflowName,
		rows,
		result,
		isOutage: isOutage(response) && !result.drill,
	};
	const next: Update<NodeHealth> = (before, now) => {
		const after = observe(before, seen, now);
		return JSON.stringify(after) === JSON.stringify(before) ? before : after;
	};
	const node = nodeKeyOf(origin);
	const known = valueOf(state.cells, healthCell(chain, node));
	if (next(known, state.now) !== known) await change(store, chain, node, next);
}

/** Ends the troubles of these rows, and any outage, once the owner says that they are mended. */
export async function resetHealth(store: Store, chain: string, names: string[]): Promise<void> {
	const mended: Update<NodeHealth> = (health) =>
		health && {
			...health,
			outage: undefined,
			rows: health.rows.map((row) =>
				names.includes(row.name) ? { ...row, trouble: undefined, lacksCredential: undefined } : row,
			),
		};
	for (const { key } of nodesIn((await store.read(chain)).cells)) {
		await change(store, chain, key, mended);
	}
}
