import { capsIn } from '../../shared/engine/budgets/capsInForce';
import { isSpent, type CapUse } from '../../shared/engine/budgets/caps';
import { startOf } from '../../shared/engine/budgets/periods';
import type { Store } from '../../shared/engine/store';
import type { Stats } from '../../shared/stores/stats';

/** A budget turns away a call that it has no room for, so it can be of no more use before it is wholly spent. */
function hasRefused(
	{ of, name, period, spentUsd, capUsd }: CapUse,
	chain: string,
	stats: Stats,
): boolean {
	if (spentUsd < 0.8 * capUsd) return false;
	return stats.recentTroubles.some(
		(request) =>
			request.outcome === 'over_budget' &&
			request.chain === chain &&
			request.at >= startOf(period, stats.now) &&
			(of !== 'scope' || request.scope === name),
	);
}

/** A chain's budgets as they stand today. A caller that has spent nothing is left out. */
export async function budgetsOf(store: Store, chain: string, stats: Stats, caller?: string) {
	const callers = caller ? [caller] : stats.callers.map(({ scope }) => scope);
	const isShown = ({ of, name, spentUsd }: CapUse) =>
		of !== 'scope' || (caller ? name === caller : spentUsd > 0);
	return (await capsIn(store, chain, callers)).filter(isShown).map((cap) => ({
		chain,
		of: cap.of === 'scope' ? ('caller' as const) : cap.of,
		name: cap.name,
		period: cap.period,
		spent_usd: Number(cap.spentUsd.toPrecision(12)),
		budget_usd: cap.capUsd,
		is_spent: isSpent(cap) || hasRefused(cap, chain, stats),
	}));
}

export type BudgetLine = Awaited<ReturnType<typeof budgetsOf>>[number];

export const shareSpent = ({ is_spent, spent_usd, budget_usd }: BudgetLine): number =>
	is_spent ? 1 : spent_usd / budget_usd;
