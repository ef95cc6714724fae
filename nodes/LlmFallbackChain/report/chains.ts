import { isRequestTrouble, type FailReason } from '../../shared/chat/failures';
import { rowNeedsAction } from '../../shared/health/health';
import type { Cause, NodeHealth, RowHealth, Trouble } from '../../shared/health/health';
import { groupBy } from '../../shared/stores/stats';
import type { BudgetLine } from './budgets';
import type { CircuitLine } from './circuits';
import { HOUR_MS, iso } from './format';
import type { StoredChain } from './stored';

/** A node that was deleted looks like one that gets no requests, and must not raise an alarm for ever. */
const IDLE_AFTER_MS = 8 * 24 * HOUR_MS;
/** An older failure that may have passed by itself says little about now. */
const CURRENT_FOR_MS = 2 * HOUR_MS;
const MOST_WORKFLOWS_NAMED = 2;

/** Both lists have the worst first. */
export const CHAIN_STATES = [
	'down',
	'needs_action',
	'failing',
	'over_budget',
	'failed_last',
	'ok',
	'idle',
] as const;
const ROW_STATES = ['needs_action', 'failing', 'failed_last', 'ok', 'never_tried'] as const;

export type ChainState = (typeof CHAIN_STATES)[number];
export type RowState = (typeof ROW_STATES)[number];

const isCurrent = ({ lastAt }: Trouble, now: number): boolean => lastAt > now - CURRENT_FOR_MS;

function stateOf(row: RowHealth, now: number): RowState {
	const { trouble, answeredAt, lastRehearsal: rehearsal } = row;
	if (rowNeedsAction(row)) return 'needs_action';
	if (trouble && rehearsal?.outcome === 'failed' && rehearsal.at > (answeredAt ?? 0))
		return 'needs_action';
	if (!trouble) return answeredAt === undefined ? 'never_tried' : 'ok';
	const isOwnFault = trouble.failures > 1 || !isRequestTrouble(trouble.cause as FailReason);
	return isCurrent(trouble, now) && isOwnFault ? 'failing' : 'failed_last';
}

function lineOf(row: RowHealth, now: number, circuits: CircuitLine[]) {
	const { name, model, answeredAt, trouble, lacksCredential, lastRehearsal: rehearsal } = row;
	const isSlow = circuits.some(
		({ provider, opened_by, retry_at }) => provider === name && opened_by === 'slow' && retry_at,
	);
	const state = stateOf(row, now);
	const cause: Cause | undefined = lacksCredential ? 'not_configured' : trouble?.cause;
	return {
		provider: name,
		model,
		state: isSlow && state === 'ok' ? 'failing' : state,
		cause: cause ?? (isSlow ? 'circuit_open' : null),
		last_answered_at: iso(answeredAt),
		last_failed_at: iso(trouble?.lastAt),
		last_rehearsal: rehearsal
			? { at: iso(rehearsal.at), outcome: rehearsal.outcome, cause: rehearsal.cause ?? null }
			: null,
	};
}

export type RowLine = ReturnType<typeof lineOf>;

/** Nodes of one chain often have the same rows. Such a row is listed once, as the node that fares worst sees it. */
function worstOfEach(lines: RowLine[]): RowLine[] {
	const rank = ({ state }: RowLine) => ROW_STATES.indexOf(state);
	return groupBy(lines, ({ provider, model }) => [provider, model]).map(([, same]) =>
		same.reduce((worst, line) => (rank(line) < rank(worst) ? line : worst)),
	);
}

/** A chain with no Chain Name goes by its workflow's ID, which tells a person nothing. */
function nameOf(chain: string, nodes: NodeHealth[]): string {
	const own = nodes.find(({ workflowId }) => workflowId === chain);
	if (own?.workflowName) return own.workflowName;
	const names = [...new Set(nodes.flatMap(({ workflowName }) => workflowName || []))];
	if (names.length === 0) return chain;
	const more = names.splice(MOST_WORKFLOWS_NAMED).length;
	return `${names.join(', ')}${more > 0 ? ` and ${more} more` : ''} (${chain})`;
}

/** How a chain is now, whatever the period. */
export function presentOf(stored: StoredChain, circuits: CircuitLine[], budgets: BudgetLine[]) {
	const { chain, nodes, now } = stored;
	const newestFirst = nodes.toSorted((a, b) => b.lastRequestAt - a.lastRequestAt);
	const active = newestFirst.filter(({ lastRequestAt }) => lastRequestAt > now - IDLE_AFTER_MS);
	const shown = active.length > 0 ? active : newestFirst.slice(0, 1);
	const rows = worstOfEach(
		shown.flatMap(({ rows }) => rows.map((row) => lineOf(row, now, circuits))),
	);
	const holds = (state: ChainState) => {
		if (state === 'down') return active.some(({ outage }) => outage && isCurrent(outage, now));
		if (state === 'failed_last') return active.some(({ outage }) => outage);
		if (state === 'over_budget') return budgets.some(({ is_spent }) => is_spent);
		return state === 'ok' || rows.some((row) => row.state === state);
	};
	return {
		chain,
		name: nameOf(chain, newestFirst),
		state: (active.length > 0 && CHAIN_STATES.find(holds)) || 'idle',
		last_request_at: iso(newestFirst[0]?.lastRequestAt),
		rows,
	};
}
