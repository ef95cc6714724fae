import { clip } from '../base/text';
import type { CircuitChange } from '../engine/breaker/breaker';
import type { ChainResponse } from '../engine/chain';
import { FAILURES, isRequestTrouble } from '../engine/failures';
import type { Attempt, Result } from '../engine/result';
import type { AlertEvent } from '../options/chain';

/** Where a request ran. */
export interface Origin {
	workflowName?: string;
	executionId?: string;
	executionUrl?: string;
}

export interface Draft {
	event: AlertEvent;
	/** One alert per window of this name. */
	window: string;
	lines: string[];
}

const LOOK_ALIKES: Record<string, string> = {
	'<': '‹',
	'>': '›',
	'&': '＆',
	'@': '＠',
	':': '∶',
	'.': '․',
};

/** Outside text with its markup signs swapped for look-alikes, since an alert may go to any chat. */
const inert = (text: string): string =>
	clip(text, 300)
		.replace(/[\s\p{Cc}\p{Cf}]+/gu, ' ')
		.replace(/[<>&@]|:(?=\/\/)|\.(?=\p{L}{2})/gu, (sign) => LOOK_ALIKES[sign] ?? '');

const utcTime = (time: number | string): string =>
	`${new Date(time).toISOString().slice(11, 19)} UTC`;

function age(seconds: number): string {
	if (seconds < 120) return `${seconds} s`;
	return seconds < 7200 ? `${Math.round(seconds / 60)} min` : `${Math.round(seconds / 3600)} h`;
}

const lastAttempts = (attempts: Attempt[]): Attempt[] => [
	...new Map(attempts.map((attempt) => [attempt.provider, attempt])).values(),
];

/** Whether some row was up, and turned this request down. */
export const isOwnTrouble = ({ attempts }: Result): boolean =>
	lastAttempts(attempts).some(({ fail_reason }) => fail_reason && isRequestTrouble(fail_reason));

/** Each row's last failure in our own words, as a provider's may quote the prompt. */
function causes({ attempts, skipped, final_provider, status }: Result): string[] {
	const failed = lastAttempts(attempts).flatMap(({ provider, fail_reason, http_status }) => {
		if (!fail_reason || (status === 'success' && provider === final_provider)) return [];
		const detail = http_status === null ? fail_reason : `${fail_reason}, HTTP ${http_status}`;
		return [`• ${inert(provider)}: ${FAILURES[fail_reason].meaning} (${detail})`];
	});
	const notCalled = skipped.map(({ provider, reason, message, retry_at }) => {
		const retry = retry_at ? ` Next try at ${utcTime(retry_at)}.` : '';
		return `• ${inert(provider)}: not called (${reason}). ${inert(message)}${retry}`;
	});
	return [...failed, ...notCalled];
}

function aboutRequest({ result, failedOver }: ChainResponse, chain: string): Draft[] {
	// A request's own trouble has windows of its own, lest it hold back the news of an outage.
	const suffix = result.status !== 'success' && isOwnTrouble(result) ? ' request' : '';
	const draft = (event: AlertEvent, headline: string, window = event + suffix) => [
		{ event, window, lines: [headline, ...causes(result)] },
	];
	const reasons = new Set(result.attempts.map((attempt) => attempt.fail_reason));
	if (result.degraded && reasons.size === 1 && reasons.has('refusal')) {
		return draft(
			'degraded',
			`🟠 ${chain} had a request refused, and the caller got an error.`,
			'refused',
		);
	}
	if (result.degraded) {
		return draft(
			'degraded',
			`🔴 ${chain} is degraded: no provider answered, and the caller got an error.`,
		);
	}
	if (result.stale) {
		const old = age(result.cache_age_seconds ?? 0);
		return draft('stale', `🟠 ${chain} served a stale answer, ${old} old: no provider answered.`);
	}
	if (!failedOver) return [];
	const backup = inert(result.final_provider ?? '');
	return draft(
		'failover',
		`🟡 ${chain} failed over: ${backup} answered, so the caller was served.`,
	);
}

function aboutCircuit({ id, circuit }: CircuitChange, chain: string): Draft {
	const row = `${inert(id.provider)} (${inert(id.model)})`;
	const draft = (event: AlertEvent, ...lines: string[]) => ({
		event,
		lines,
		window: `${event} ${id.provider}`,
	});
	if (circuit.state === 'closed') {
		return draft('recovered', `🟢 ${chain}: ${row} has recovered, and its circuit is closed.`);
	}
	const cause = circuit.lastCause ?? 'internal_error';
	return draft(
		'circuit_open',
		`🟡 ${chain}: the circuit of ${row} is open, so it is skipped until ${utcTime(circuit.until)}.`,
		`• Cause: ${FAILURES[cause].meaning} (${cause})`,
	);
}

/** Every alert that a request could raise. Settings and windows decide which it does. */
export function draftAlerts(response: ChainResponse, chainName: string): Draft[] {
	const { result, failedOver, circuitChanges } = response;
	if (result.status === 'success' && !failedOver && circuitChanges.length === 0) return [];

	const chain = `LLM chain "${inert(chainName)}"`;
	const drafts = [
		...aboutRequest(response, chain),
		...circuitChanges.map((change) => aboutCircuit(change, chain)),
	];
	if (!result.drill) return drafts;
	return drafts.map(({ event, window, lines }) => ({
		event,
		window: `drill ${window}`,
		lines: ['🧪 This is a drill. The failures marked "simulated" are not real.', ...lines],
	}));
}

export function alertText({ lines }: Draft, heldBack: number, origin: Origin): string {
	const { workflowName, executionId, executionUrl } = origin;
	const place = [
		workflowName && `Workflow "${inert(workflowName)}"`,
		executionId && `execution ${inert(executionId)}`,
	].filter(Boolean);
	const more = heldBack === 1 ? '1 alert like this was' : `${heldBack} alerts like this were`;
	return [
		...lines,
		heldBack > 0 && `${more} held back since the last one.`,
		[place.join(', '), executionUrl].filter(Boolean).join(': '),
	]
		.filter(Boolean)
		.join('\n');
}
