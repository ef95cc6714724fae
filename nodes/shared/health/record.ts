import { isOutage } from '../alerts/incidents';
import { systemClock } from '../base/clock';
import { needsAction } from '../chat/failures';
import { allOf, cellOf, valueOf, type Cell, type Cells, type Update } from '../engine/cells';
import type { ChainResponse } from '../engine/response';
import type { ResolvedRequest } from '../engine/resolvedRequest';
import type { Result } from '../engine/result';
import { loadModel } from '../engine/rows/loadModel';
import { nodeKeyOf, type Origin, type Store } from '../engine/store';
import { mended, observe, rowNeedsAction, type NodeHealth } from './health';
import { addToHistory, endedBetween } from './incidents';

const KIND = 'health';
/** An answer waits for this, so a credential that is slower is taken to be unchanged. */
const LONGEST_LOAD_MS = 250;

export const healthCell = (chain: string, node: string) => cellOf<NodeHealth>(chain, KIND, node);

/** The nodes that have answered for a chain. */
export const nodesIn = (cells: Cells): NodeHealth[] =>
	allOf<NodeHealth>(cells, KIND).map(([, node]) => node);

async function change(store: Store, cell: Cell<NodeHealth>, next: Update<NodeHealth>) {
	const { before, after } = await store.update(cell, next);
	await addToHistory(store, cell.chain, endedBetween(before, after));
}

/** Loads the rows that need action, since a backup may be mended long before it is next called. */
async function keysOf({ rows }: ResolvedRequest, { attempts }: Result, known?: NodeHealth) {
	const keys = new Map<string, string>();
	for (const row of rows) {
		const isFaulty =
			known?.rows.some((one) => one.name === row.name && rowNeedsAction(one)) ||
			attempts.some((one) => one.provider === row.name && needsAction(one.fail_reason ?? ''));
		const model = isFaulty && (await loadModel(row, LONGEST_LOAD_MS, { clock: systemClock }));
		if (model && 'circuitKey' in model) keys.set(row.name, model.circuitKey);
	}
	return keys;
}

/** Adds a request to its node's health. One that brings no news costs no call to the store. */
export async function recordHealth(
	store: Store,
	request: ResolvedRequest,
	response: ChainResponse,
	origin: Origin,
): Promise<void> {
	const { result, state } = response;
	const cell = healthCell(request.policy.chainName, nodeKeyOf(origin));
	const known = valueOf(state.cells, cell);
	const seen = {
		workflowId: origin.workflowId,
		workflowName: origin.workflowName,
		rows: request.rows,
		result,
		// A drill's outage is simulated, but the calls that it makes are real.
		isOutage: isOutage(response) && !result.drill,
		keys: await keysOf(request, result, known),
		rehearsedRow: request.rehearsedRow?.name,
	};
	if (observe(known, seen, state.now) === known) return;
	await change(store, cell, (before, now) => observe(before, seen, now));
}

/** Ends the troubles of these rows, and any outage, once the owner says that they are mended. */
export async function resetHealth(store: Store, chain: string, names: string[]): Promise<void> {
	const reset: Update<NodeHealth> = (health) =>
		health && {
			...health,
			outage: undefined,
			rows: health.rows.map((row) => (names.includes(row.name) ? mended(row) : row)),
		};
	for (const [node] of allOf((await store.read(chain)).cells, KIND)) {
		await change(store, healthCell(chain, node), reset);
	}
}
