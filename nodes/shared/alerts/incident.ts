/**
 * When to tell the owner of an outage, or of a row that needs action. This is slower to call trouble
 * over than health/, which says how each node's last request went, and nodes that are alike share it.
 */

import { hasHappened } from '../base/clock';
import type { Thread } from './delivery';

/** Reminders grow apart until they are this far, unless the alert window is longer. */
const LONGEST_INTERVAL_MS = 24 * 3_600_000;
/** After so many quick relapses, one answer is no longer a recovery. */
const FLAPPING_AFTER = 2;
/** Latencies are rounded, so times that are worked out from them are a little off. */
const ROUNDING_MS = 2;
const MOST_MARKS = 50;

/** One stretch of trouble. Stored as JSON, so a later release must still read it. Times are epoch ms. */
export interface Incident {
	startedAt: number;
	lastHitAt: number;
	/** Set once it is over. It is kept, to tell a relapse or a straggler from new trouble. */
	endedAt?: number;
	/** How many incidents before it each ended less than an alert window before the next. */
	relapses: number;
	/** The requests that it hit, and how many of those got a stale answer. */
	hits: number;
	stale: number;
	alerts: number;
	nextAlertAt: number;
	thread?: Thread;
	/** The nodes that it hit: see `marksOf`. An incident of an earlier release has none. */
	marks?: string[];
}

/** A pure transition. It returns the very same value when nothing changes. */
export type IncidentUpdate = (incident: Incident | undefined, now: number) => Incident | undefined;

interface Hit {
	/** When the request began. */
	beganAt: number;
	isStale: boolean;
	/** Whether its event is one that the owner wants to hear of. */
	mayAlert: boolean;
	marks: string[];
}

export const isFlapping = ({ relapses }: Incident): boolean => relapses >= FLAPPING_AFTER;

/** An incident that was dated by a clock that ran ahead, moved back to the present. */
function redated(incident: Incident | undefined, now: number): Incident | undefined {
	if (!incident || hasHappened(incident.endedAt ?? incident.lastHitAt, now)) return incident;
	const { startedAt, lastHitAt, endedAt, nextAlertAt } = incident;
	const aheadMs = (endedAt ?? lastHitAt) - now;
	return {
		...incident,
		startedAt: Math.min(startedAt, lastHitAt - aheadMs),
		lastHitAt: lastHitAt - aheadMs,
		endedAt: endedAt && now,
		nextAlertAt: nextAlertAt - aheadMs,
	};
}

function begin(last: Incident | undefined, windowMs: number, now: number): Incident {
	const isRelapse = last?.endedAt !== undefined && now - last.endedAt < windowMs;
	const relapses = isRelapse ? last.relapses + 1 : 0;
	return {
		startedAt: now,
		lastHitAt: now,
		relapses,
		hits: 0,
		stale: 0,
		alerts: 0,
		nextAlertAt: now,
	};
}

const doubled = (firstMs: number, alerts: number): number =>
	Math.max(firstMs, Math.min(firstMs * 2 ** Math.min(alerts - 1, 32), LONGEST_INTERVAL_MS));

/** Counts a request that the trouble hit. If `alerts` grows, that request raises the alert. */
export const recordHit =
	({ beganAt, isStale, mayAlert, marks }: Hit, windowMs: number): IncidentUpdate =>
	(stored, now) => {
		const last = redated(stored, now);
		// A request that has been failing since before the recovery is no news.
		if (last?.endedAt !== undefined && beganAt < last.endedAt - ROUNDING_MS) return last;
		const open = last && last.endedAt === undefined ? last : begin(last, windowMs, now);
		const hit = {
			...open,
			lastHitAt: now,
			hits: open.hits + 1,
			stale: open.stale + +isStale,
			marks: [...new Set([...marks, ...(open.marks ?? [])])].slice(0, MOST_MARKS),
		};
		if (!mayAlert || now < open.nextAlertAt) return hit;
		const alerts = open.alerts + 1;
		return { ...hit, alerts, nextAlertAt: now + doubled(windowMs, alerts) };
	};

/** Ends the incident, unless the call that answered is older than it, as a long answer may be. */
export const recordAnswer =
	(calledAt: number, windowMs: number): IncidentUpdate =>
	(stored, now) => {
		const incident = redated(stored, now);
		if (!incident || incident.endedAt !== undefined) return incident;
		const since = isFlapping(incident) ? incident.lastHitAt + windowMs : incident.startedAt;
		return calledAt < since - ROUNDING_MS ? incident : { ...incident, endedAt: now };
	};

/** The first alert that arrives starts the thread. A later one starts another if it could not reply. */
export const recordThread =
	(startedAt: number, thread: Thread): IncidentUpdate =>
	(incident) => {
		if (incident?.startedAt !== startedAt) return incident;
		const { channel } = incident.thread ?? thread;
		return channel === thread.channel ? { ...incident, thread } : incident;
	};
