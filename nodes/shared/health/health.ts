import { FAILURES, needsAction, type FailReason } from '../chat/failures';
import type { Result, Skip } from '../engine/result';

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

export interface Rehearsal {
	at: number;
	/** A row is `skipped` for a budget or an open circuit, which says nothing new about it. */
	outcome: 'passed' | 'failed' | 'skipped';
	cause?: Cause;
}

export interface RowHealth {
	name: string;
	model: string;
	answeredAt?: number;
	trouble?: Trouble;
	/** Whether it had no usable credential when a request last came to it. */
	lacksCredential?: boolean;
	/** Its circuit's key when it came to need action. Another key shows that its credential has changed. */
	faultyKey?: string;
	lastRehearsal?: Rehearsal;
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
	/** When the last round of rehearsals began. */
	rehearsedAt?: number;
}

/** What one request shows of its node. */
interface Observation extends Pick<NodeHealth, 'workflowId' | 'workflowName'> {
	rows: Array<Pick<RowHealth, 'name' | 'model'>>;
	result: Result;
	isOutage: boolean;
	/** By name, the circuit keys that the rows which need action have now. */
	keys: Map<string, string>;
	rehearsedRow?: string;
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

export const rowNeedsAction = ({ lacksCredential, trouble }: RowHealth): boolean =>
	lacksCredential === true || (trouble !== undefined && needsAction(trouble.cause));

export const mended = ({ name, model, answeredAt, lastRehearsal }: RowHealth): RowHealth => ({
	name,
	model,
	answeredAt,
	lastRehearsal,
});

export function rehearsalOutcome({ status, attempts, skipped }: Result): Omit<Rehearsal, 'at'> {
	if (status === 'success') return { outcome: 'passed' };
	const cause = attempts.at(-1)?.fail_reason ?? skipped[0]?.reason;
	const isSkipped = ['over_budget', 'circuit_open', 'budget_exhausted'].includes(cause ?? '');
	return { outcome: isSkipped ? 'skipped' : 'failed', cause };
}

const refreshed = (time: number | undefined, now: number): number =>
	time !== undefined && Math.abs(now - time) < PRECISION_MS ? time : now;

function withFailure(trouble: Trouble | undefined, cause: Cause, now: number): Trouble {
	const goesOn = trouble && (needsAction(trouble.cause) || now - trouble.lastAt < LONGEST_GAP_MS);
	if (!goesOn) return { startedAt: now, lastAt: now, failures: 1, cause };
	// A skip only repeats the failure before it.
	const latest = cause === 'circuit_open' ? trouble.cause : cause;
	return { ...trouble, lastAt: now, failures: trouble.failures + 1, cause: latest };
}

/** The very same object if the request brings no news of the row. */
function rowAfter(row: RowHealth, { result, keys }: Observation, now: number): RowHealth {
	const call = result.attempts.findLast(({ provider }) => provider === row.name);
	const skip = result.skipped.find(({ provider }) => provider === row.name);
	const [reason, key] = [call?.fail_reason, keys.get(row.name)];
	if (skip?.reason === 'not_configured') {
		return row.lacksCredential ? row : { ...row, lacksCredential: true, faultyKey: undefined };
	}
	if (!call || reason === 'simulated' || reason === 'stopped') {
		return key === undefined || key === row.faultyKey ? row : mended(row);
	}
	if (reason) {
		return { ...mended(row), trouble: withFailure(row.trouble, reason, now), faultyKey: key };
	}
	const answeredAt = refreshed(row.answeredAt, now);
	const isSame = answeredAt === row.answeredAt && !row.trouble && !row.lacksCredential;
	return isSame ? row : { ...mended(row), answeredAt };
}

/** That of the first row that is failing, or else why none was called. */
const outageCause = (rows: RowHealth[], { skipped }: Result): Cause =>
	rows.find(({ trouble }) => trouble)?.trouble?.cause ?? skipped[0]?.reason ?? 'internal_error';

/**
 * A node's health after one more request, or the very same object if that brings no news. A row that
 * was removed, or given another model, is forgotten.
 */
export function observe(before: NodeHealth | undefined, seen: Observation, now: number) {
	const { workflowId, workflowName, result, isOutage, rehearsedRow } = seen;
	const rows = seen.rows.map(({ name, model }) => {
		const known = before?.rows.find((row) => row.name === name && row.model === model);
		const row = rowAfter(known ?? { name, model }, seen, now);
		if (name !== rehearsedRow) return row;
		return { ...row, lastRehearsal: { at: now, ...rehearsalOutcome(result) } };
	});
	const outage = result.attempts.some(({ valid }) => valid) ? undefined : before?.outage;
	const after: NodeHealth = {
		workflowId,
		workflowName,
		firstRequestAt: before?.firstRequestAt ?? now,
		lastRequestAt: refreshed(before?.lastRequestAt, now),
		rows,
		outage: isOutage ? withFailure(outage, outageCause(rows, result), now) : outage,
		rehearsedAt: before?.rehearsedAt,
	};
	const isSame =
		before?.rows.length === rows.length &&
		rows.every((row, index) => row === before.rows[index]) &&
		(['workflowName', 'lastRequestAt', 'outage'] as const).every(
			(key) => after[key] === before[key],
		);
	return isSame ? before : after;
}
