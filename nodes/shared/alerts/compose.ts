import { clip, utcTime } from '../base/text';
import type { ChainResponse } from '../engine/response';
import { FAILURES, isRequestTrouble } from '../chat/failures';
import type { Policy } from '../engine/policy';
import type { Attempt, Result } from '../engine/result';
import type { Origin, Store } from '../engine/store';

const LOOK_ALIKES: Record<string, string> = {
	'<': '‹',
	'>': '›',
	'&': '＆',
	'@': '＠',
	':': '∶',
	'.': '․',
};

/** Outside text with its markup signs swapped for look-alikes, since an alert may go to any chat. */
export const inert = (text: string): string =>
	clip(text, 300)
		.replace(/[\s\p{Cc}\p{Cf}]+/gu, ' ')
		.replace(/[<>&@]|:(?=\/\/)|\.(?=\p{L}{2})/gu, (sign) => LOOK_ALIKES[sign] ?? '');

/** A request that has ended, and so may raise alerts. */
export interface Occasion extends ChainResponse {
	policy: Policy;
	store: Store;
	origin: Origin;
	/** The chain, as an alert names it. */
	chain: string;
	/** What became of the request if no row answered, such as "the caller got an error". */
	fate: string;
}

/** A chain without a name goes by its workflow's ID, which tells a reader nothing. */
export const chainLabel = (chainName: string, { workflowId, workflowName }: Origin): string =>
	`LLM chain "${inert((chainName === workflowId && workflowName) || chainName)}"`;

export const rowLabel = ({ provider, model }: Pick<Attempt, 'provider' | 'model'>): string =>
	`${inert(provider)} (${inert(model)})`;

export function duration(ms: number): string {
	const seconds = Math.round(ms / 1000);
	if (seconds < 120) return `${seconds} s`;
	return seconds < 7200 ? `${Math.round(seconds / 60)} min` : `${Math.round(seconds / 3600)} h`;
}

/** Each row's last attempt. */
export const lastAttempts = ({ attempts }: Pick<Result, 'attempts'>): Attempt[] => [
	...new Map(attempts.map((attempt) => [attempt.provider, attempt])).values(),
];

/** Whether some row was up, and only this request got nothing from it. */
export const isOwnTrouble = ({ result, isRequestAtFault }: ChainResponse): boolean =>
	isRequestAtFault ||
	result.skipped.some(({ reason }) => reason === 'unsupported_file') ||
	lastAttempts(result).some(({ fail_reason }) => fail_reason && isRequestTrouble(fail_reason));

/** A failure in our own words, as a provider's may quote the prompt. */
export function causeOf({ provider, fail_reason, http_status }: Attempt): string[] {
	if (!fail_reason) return [];
	const detail = http_status === null ? fail_reason : `${fail_reason}, HTTP ${http_status}`;
	return [`• ${inert(provider)}: ${FAILURES[fail_reason].meaning} (${detail})`];
}

/** A line for each row that failed or was skipped. */
export function causes(result: Result): string[] {
	const notCalled = result.skipped.map(({ provider, reason, message, retry_at }) => {
		const retry = retry_at ? ` Next try at ${utcTime(retry_at)}.` : '';
		return `• ${inert(provider)}: not called (${reason}). ${inert(message)}${retry}`;
	});
	return [...lastAttempts(result).flatMap(causeOf), ...notCalled];
}

export function alertText(lines: string[], origin: Origin): string {
	const { workflowName, executionId, executionUrl } = origin;
	const place = [
		workflowName && `Workflow "${inert(workflowName)}"`,
		executionId && `execution ${inert(executionId)}`,
	].filter(Boolean);
	return [...lines, [place.join(', '), executionUrl].filter(Boolean).join(': ')]
		.filter(Boolean)
		.join('\n');
}
