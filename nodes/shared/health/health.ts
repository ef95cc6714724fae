import { FAILURES, needsAction, type FailReason } from '../chat/failures';
import type { Attempt, Result, Skip } from '../engine/result';

/** Times are refreshed no more often than this, so that a busy, healthy node seldom writes. */
const PRECISION_MS = 60_000;
/** Passing faults that lie this far apart are not one trouble, even with no answer between them. */
const LONGEST_GAP_MS = 86_400_000;

export type Cause = FailReason | Skip['reason'];

/** Failures with no answer between them. */
export interface Trouble {
	startedAt: number;
	lastAt: number;
	/** The requests in which it showed. */
	failures: number;
	/** That of the last. */
	cause: Cause;
}

export interface RowHealth {
	name: string;
	model: string;
	answeredAt?: number;
	trouble?: Trouble;
	/** Whether it had no usable credential when a request last came to it. */
	lacksCredential?: boolean;
}

/**
 * What a report knows of a node that answers, since the report's own node has no rows. It is
 * stored as JSON, so a later release must still read it. Times are epoch ms.
 */
export interface NodeHealth {
	workflowId?: string;
	workflowName?: string;
	firstRequestAt: number;
	lastRequestAt: number;
	rows: RowHealth[];
	/** Set while no row answers. */
	outage?: Trouble;
}

/** What one request shows of its node. */
export interface Observation extends Pick<NodeHealth, 'workflowId' | 'workflowName'> {
	rows: Array<Pick<RowHealth, 'name' | 'model'>>;
	result: Pick<Result, 'attempts' | 'skipped'>;
	isOutage: boolean;
}

const SKIPS: Record<Skip['reason'], string> = {
	circuit_open: 'skipped after earlier failures or a rate limit',
	not_configured: 'it has no usable credential',
	budget_exhausted: 'the time ran out',
	over_budget: 'a budget was spent',
	unsupported_file: 'it cannot read this kind of file',
};

/** A cause in plain words. Another release on the same database may have logged one that is unknown here. */
export const meaningOf = (cause: Cause): string =>
	SKIPS[cause as Skip['reason']] ?? FAILURES[cause as FailReason]?.meaning ?? cause;

const refreshed = (time: number | undefined, now: number): number =>
	time !== undefined && Math.abs(now - time) < PRECISION_MS ? time : now;

function withFailure(trouble: Trouble | undefined, cause: Cause, now: number): Trouble {
	const goesOn = trouble && (needsAction(trouble.cause) || now - trouble.lastAt < LONGEST_GAP_MS);
	if (!goesOn) return { startedAt: now, lastAt: now, failures: 1, cause };
	// A skip only repeats the failure before it.
	const latest = cause === 'circuit_open' ? trouble.cause : cause;
	return { ...trouble, lastAt: now, failures: trouble.failures + 1, cause: latest };
}

function rowAfter(
	row: RowHealth,
	{ attempts, skipped }: Observation['result'],
	now: number,
): RowHealth {
	const { name, model, answeredAt, trouble } = row;
	const call = attempts.findLast(({ provider }) => provider === name);
	const skip = skipped.find(({ provider }) => provider === name);
	if (skip?.reason === 'not_configured') return { ...row, lacksCredential: true };
	if (!call || call.fail_reason === 'simulated' || call.fail_reason === 'stopped') return row;
	if (!call.fail_reason) return { name, model, answeredAt: refreshed(answeredAt, now) };
	return { name, model, answeredAt, trouble: withFailure(trouble, call.fail_reason, now) };
}

/** That of the first row that is failing, or else why none was called. */
const outageCause = (rows: RowHealth[], { skipped }: Observation['result']): Cause =>
	rows.find(({ trouble }) => trouble)?.trouble?.cause ?? skipped[0]?.reason ?? 'internal_error';

const isAnswer = ({ valid }: Attempt): boolean => valid;

/** A node's health after one more request. A row that was removed, or given another model, is forgotten. */
export function observe(
	before: NodeHealth | undefined,
	seen: Observation,
	now: number,
): NodeHealth {
	const { workflowId, workflowName, result, isOutage } = seen;
	const rows = seen.rows.map(({ name, model }) => {
		const known = before?.rows.find((row) => row.name === name && row.model === model);
		return rowAfter(known ?? { name, model }, result, now);
	});
	const outage = result.attempts.some(isAnswer) ? undefined : before?.outage;
	return {
		workflowId,
		workflowName,
		firstRequestAt: before?.firstRequestAt ?? now,
		lastRequestAt: refreshed(before?.lastRequestAt, now),
		rows,
		outage: isOutage ? withFailure(outage, outageCause(rows, result), now) : outage,
	};
}
