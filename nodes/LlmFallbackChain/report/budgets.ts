import { capsIn } from '../../shared/engine/budgets/capsInForce';
import { isNearlySpent, isSpent, type CapUse } from '../../shared/engine/budgets/caps';
import { startOf } from '../../shared/engine/budgets/periods';
import type { Store } from '../../shared/engine/store';
import type { RecentTrouble as Request } from '../../shared/stores/stats';
import type { StoredChain } from './stored';

const leftOf = ({ capUsd, spentUsd }: CapUse): number => capUsd - spentUsd;

const covers = ({ of, name }: CapUse, { scope }: Request): boolean =>
	of !== 'scope' || name === scope;

/**
 * A budget turns away a call that it has no room for, so it can be of no more use before it is wholly
 * spent. The log does not say which budget it was, so the one with the least left is taken.
 */
function hasRefused(cap: CapUse, caps: CapUse[], refused: Request[], now: number): boolean {
	// Each row's budget turns away its own row, so two of them can both be the cause.
	const others = caps.filter(({ of }) => of !== 'row' || cap.of !== 'row');
	const isSince = ({ period }: CapUse, { at }: Request) => at >= startOf(period, now);
	// A budget that has started again since may have had less left then.
	const isLikelier = (other: CapUse, request: Request) =>
		covers(other, request) && (leftOf(other) < leftOf(cap) || !isSince(other, request));
	const isCause = (request: Request) =>
		covers(cap, request) &&
		isSince(cap, request) &&
		!others.some((other) => isLikelier(other, request));
	return isNearlySpent(cap) && refused.some(isCause);
}

/** A chain's budgets as they stand today. A caller that has spent nothing is left out. */
export async function budgetsOf(store: Store, { chain, stats, caller }: StoredChain) {
	const callers = caller ? [caller] : stats.callers.map(({ scope }) => scope);
	const isShown = ({ of, name, spentUsd }: CapUse) =>
		of !== 'scope' || (caller ? name === caller : spentUsd > 0);
	const caps = await capsIn(store, chain, callers);
	const refused = stats.recentTroubles.filter(
		(request) => request.outcome === 'over_budget' && request.chain === chain,
	);
	return caps.filter(isShown).map((cap) => ({
		chain,
		of: cap.of === 'scope' ? ('caller' as const) : cap.of,
		name: cap.name,
		period: cap.period,
		spent_usd: Number(cap.spentUsd.toPrecision(12)),
		budget_usd: cap.capUsd,
		is_spent: isSpent(cap) || hasRefused(cap, caps, refused, stats.now),
	}));
}

export type BudgetLine = Awaited<ReturnType<typeof budgetsOf>>[number];

export const shareSpent = ({ is_spent, spent_usd, budget_usd }: BudgetLine): number =>
	is_spent ? 1 : spent_usd / budget_usd;
