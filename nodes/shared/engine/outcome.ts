import type { RequestRecord } from './store';

/** The ways to end that an owner looks for after a bad night, the worst first. */
export const TROUBLES = ['degraded', 'stale', 'over_budget', 'stopped', 'failed_over'] as const;

/** How a request ended, in one word. The log, the report and an execution's custom data use it. */
export type Outcome = (typeof TROUBLES)[number] | 'cached' | 'answered';

export const isTrouble = (outcome: Outcome): boolean => TROUBLES.some((one) => one === outcome);

type Ended = Pick<RequestRecord, 'result' | 'firstChoice'>;

export function outcomeOf({ result, firstChoice }: Ended): Outcome {
	const { status, cached, final_provider: provider, attempts, skipped } = result;
	if (status === 'stopped') return status;
	if (cached) return 'cached';
	if (status === 'success')
		return firstChoice.includes(provider ?? '') ? 'answered' : 'failed_over';

	const usable = skipped.filter(({ reason }) => reason !== 'not_configured');
	const isCapped = usable.length > 0 && usable.every(({ reason }) => reason === 'over_budget');
	if (isCapped && attempts.length === 0) return 'over_budget';
	return status === 'stale' ? status : 'degraded';
}
