import { hash } from 'node:crypto';
import { dollars } from '../base/text';
import { isNearlySpent, isSpent, type CapUse } from '../engine/budgets/caps';
import { NO_PRICE } from '../engine/budgets/cost';
import { DAY_MS, endOf, PERIOD_WORDS } from '../engine/budgets/periods';
import { callerName } from '../engine/callerName';
import type { Attempt } from '../engine/result';
import { inert, rowLabel, type Occasion } from './compose';
import type { Draft } from './delivery';

/** A scope or a model's name may be of any length, and a window's name may not. */
const idOf = (text: string): string => hash('sha256', text, 'base64url');

/** Once in the cap's period at 80%, once when it turns a call away, and once when it is spent. */
export function aboutBudget(cap: CapUse, { policy, chain, state: { now } }: Occasion): Draft {
	const { of, name, period, spentUsd, capUsd } = cap;
	const [spender, effect] = {
		chain: [chain, 'no provider is called unless it is free'],
		row: [`${chain}: the row ${inert(name)}`, 'it is skipped'],
		scope: [
			`${chain}: the caller "${inert(callerName(policy) || name)}"`,
			'no provider is called for them unless it is free',
		],
	}[of];
	const { adjective, end } = PERIOD_WORDS[period];
	const budget = `the ${adjective} budget, ${dollars(spentUsd)} of ${dollars(capUsd)}`;
	const share = Math.floor((100 * spentUsd) / capUsd + 1e-9);
	const stage = isSpent(cap) ? 'spent' : cap.isHit ? 'hit' : 'nearly';
	const line = {
		spent: `🛑 ${spender} has spent ${budget}. Until ${end}, or until it is raised, ${effect}.`,
		hit: `🛑 ${spender} has spent ${share}% of ${budget}. A call was turned away, since it would likely have passed the budget. Raise it, or wait for ${end}.`,
		nearly: `💰 ${spender} has spent ${share}% of ${budget}. At 100%, ${effect}.`,
	}[stage];
	// One huge request can be turned away early on. That must not use up the alert for when the budget runs out.
	const step = stage === 'hit' && !isNearlySpent(cap) ? 'hit early' : stage;
	// The amount is in the window's name, so a cap that was raised starts afresh.
	const topic = `${period === 'day' ? 'budget' : 'monthly budget'} ${of} ${step} ${idOf(`${capUsd} ${name}`)}`;
	return { event: 'budget', lines: [line], topic, windowMs: endOf(period, now) - now };
}

/** Once a day, for as long as a budget counts the row at the cautious price. */
export const aboutPrice = (row: Attempt, { chain }: Occasion): Draft => ({
	event: 'needs_action',
	lines: [`🔧 ${chain}: the row ${rowLabel(row)} needs a price: ${NO_PRICE}`],
	topic: `price ${idOf(row.provider)}`,
	windowMs: DAY_MS,
});
