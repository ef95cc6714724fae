import { dollars } from '../../base/text';
import type { Denial } from '../denial';
import { isSpent, type Cap, type CapUse } from './caps';
import { endOf, PERIOD_WORDS } from './periods';

/** Calls in flight end within seconds, and may leave room. */
const CROWDED_RETRY_MS = 5000;

/** Why a budget keeps a row from being called. */
export interface BudgetDenial extends Denial {
	cap: CapUse;
	/** Whether the cap was only taken up by calls in flight, for longer than the request could wait. */
	isCrowded: boolean;
	retryAt: number;
}

/** As the editor calls its option. */
export function labelOf({ of, period }: Cap): string {
	const budget = `${PERIOD_WORDS[period].label} Budget`;
	return of === 'scope' ? `The ${budget} per Caller` : `The ${of}'s ${budget}`;
}

const nameOf = (cap: Cap): string => `${labelOf(cap)} of ${dollars(cap.capUsd)}`;

export function spentDenial(cap: CapUse, callUsd: number, now: number): BudgetDenial {
	const state = isSpent(cap)
		? 'is spent'
		: `has ${dollars(cap.capUsd - cap.spentUsd)} left, and this call would cost about ${dollars(callUsd)}`;
	const message = `${nameOf(cap)} ${state}. Raise it, or wait for ${PERIOD_WORDS[cap.period].end}.`;
	return { reason: 'over_budget', cap, isCrowded: false, message, retryAt: endOf(cap.period, now) };
}

export function crowdedDenial(cap: CapUse, now: number): BudgetDenial {
	const message = `${nameOf(cap)} is taken up by calls that are still running. Try again shortly, or raise it.`;
	return { reason: 'over_budget', cap, isCrowded: true, message, retryAt: now + CROWDED_RETRY_MS };
}
