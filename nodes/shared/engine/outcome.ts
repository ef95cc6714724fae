import type { Attempt, Result } from './result';
import type { RequestRecord } from './store';

/** The ways to end that an owner looks for after a bad night, the worst first. */
export const TROUBLES = ['degraded', 'stale', 'over_budget', 'stopped', 'failed_over'] as const;

export const OUTCOMES = [...TROUBLES, 'answered', 'cached'] as const;

/** How a request ended, in one word. The log, the report and an execution's custom data use it. */
export type Outcome = (typeof OUTCOMES)[number];

export const isTrouble = (outcome: Outcome): boolean => TROUBLES.some((one) => one === outcome);

/** Whether budgets turned every usable row away, at once or before a further try. */
function isOverBudget({ attempts, skipped }: Pick<Result, 'attempts' | 'skipped'>): boolean {
	const usable = skipped.filter(
		({ reason }) => reason !== 'not_configured' && reason !== 'unsupported_file',
	);
	const isCapped = usable.length > 0 && usable.every(({ reason }) => reason === 'over_budget');
	const isTurnedAway = ({ provider }: Attempt) => usable.some((one) => one.provider === provider);
	return isCapped && attempts.every(isTurnedAway);
}

export function outcomeOf({
	result,
	firstChoice,
}: Pick<RequestRecord, 'result' | 'firstChoice'>): Outcome {
	const { status, cached, final_provider: provider } = result;
	if (status === 'stopped') return status;
	if (cached) return 'cached';
	if (status === 'success')
		return firstChoice.includes(provider ?? '') ? 'answered' : 'failed_over';
	if (isOverBudget(result)) return 'over_budget';
	return status === 'stale' ? status : 'degraded';
}
