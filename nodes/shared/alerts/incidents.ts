import { digest } from '../base/digest';
import type { ChainResponse } from '../engine/response';
import { needsAction } from '../chat/failures';
import type { Row } from '../chat/model';
import type { Policy } from '../engine/policy';
import type { Result } from '../engine/result';
import { cellOf, valueOf, type Update } from '../engine/cells';
import type { Origin, Store } from '../engine/store';
import type { AlertEvent } from '../options/chain';
import { chainLabel, isOwnTrouble, lastAttempts, type Phrases } from './compose';
import type { ClaimedAlert, Post, Thread } from './delivery';
import {
	recordAnswer,
	recordHit,
	recordThread,
	type Incident,
	type IncidentUpdate,
} from './incident';
import { outageWording, rehearsalWording, rowWording, type Wording } from './incidentText';

const OUTAGE = 'outage';

/** Rows come and go, and the incidents of those that went must not pile up. */
const MOST_KEPT = 50;

/** A chain's incidents by name: outages, and rows that need action. */
type Incidents = Record<string, Incident | undefined>;

const incidentCell = (chain: string) => cellOf<Incidents>(chain, 'incident');

/** What one request shows about one incident. */
interface Observation {
	/** `outage`, or `row` and the row's name. */
	subject: string;
	event: AlertEvent;
	update: IncidentUpdate;
	wording: Wording;
}

interface Parts {
	policy: Policy;
	store: Store;
	origin: Origin;
}

/** Whether a stopped request ended on a row's fault, and not in a healthy call or a rate limit's queue. */
const wasLetDown = ({ attempts }: Result): boolean =>
	!['stopped', 'rate_limited', undefined].includes(attempts.at(-1)?.fail_reason);

export const isOutage = (response: ChainResponse): boolean =>
	response.result.status !== 'success' &&
	response.outcome !== 'over_budget' &&
	(response.outcome !== 'stopped' || wasLetDown(response.result)) &&
	!isOwnTrouble(response);

/** Whether `recovered` is all that the owner asked to hear about trouble, so that no alert precedes it. */
export const wantsOnlyRecovery = ({ alertOn }: Policy): boolean =>
	!alertOn.some((event) => ['stale', 'degraded', 'needs_action', 'circuit_open'].includes(event));

/** Hashes of a node's rows and of its ID. An incident concerns only the nodes that share a mark with one that it hit. */
const marksOf = ({ setup, nodeId }: Origin): string[] =>
	[setup, nodeId].map((part) => digest([part]).slice(0, 16));

/** The name of this node's incident on a subject: an open one, else an ended one, else a new one. */
function nameOf(subject: string, marks: string[], incidents: Incidents = {}): string {
	const own = Object.entries(incidents).filter(
		([name, incident]) =>
			name.split('\n')[0] === subject &&
			(incident?.marks?.some((mark) => marks.includes(mark)) ?? true),
	);
	const [name] = own.find(([, incident]) => incident?.endedAt === undefined) ?? own.at(-1) ?? [];
	return name ?? `${subject}\n${marks[0]}`;
}

function hit({ result, state }: ChainResponse, event: AlertEvent, { policy, origin }: Parts) {
	const details = {
		beganAt: state.now - result.latency_ms,
		mayAlert: policy.alertOn.includes(event),
		marks: marksOf(origin),
		isStale: result.stale,
	};
	return { event, update: recordHit(details, policy.alertWindowMs) };
}

function answer({ result, state }: ChainResponse, { policy }: Parts) {
	const calledAt = state.now - (result.attempts.at(-1)?.latency_ms ?? 0);
	return { event: 'recovered', update: recordAnswer(calledAt, policy.alertWindowMs) } as const;
}

function observeRequest(response: ChainResponse, phrases: Phrases, parts: Parts): Observation[] {
	const { result } = response;
	const outage = { subject: OUTAGE, wording: outageWording(phrases, result) };
	if (isOutage(response)) {
		return [{ ...outage, ...hit(response, result.stale ? 'stale' : 'degraded', parts) }];
	}
	if (!response.reply) return [];

	const isWanted = parts.policy.alertOn.includes('needs_action');
	const rows = lastAttempts(result).flatMap((attempt) => {
		const { provider, fail_reason: reason } = attempt;
		const row = { subject: `row ${provider}`, wording: rowWording(phrases.chain, attempt, result) };
		if (!reason) return { ...row, ...answer(response, parts) };
		return isWanted && needsAction(reason)
			? { ...row, ...hit(response, 'needs_action', parts) }
			: [];
	});
	return [{ ...outage, ...answer(response, parts) }, ...rows];
}

function withUpdate(all: Incidents | undefined, name: string, update: IncidentUpdate, now: number) {
	const incident = update(all?.[name], now);
	if (incident === all?.[name]) return all;
	const others = Object.entries(all ?? {}).filter(([other]) => other !== name);
	return Object.fromEntries([...others, [name, incident] as const].slice(-MOST_KEPT));
}

/** What to say of a change to an incident, if anything. */
function news(wording: Wording, policy: Policy, before: Incident | undefined, after: Incident) {
	if (after.endedAt !== undefined) {
		// It had ended already, and only its times were corrected.
		if (before?.endedAt !== undefined) return false;
		const isExpected = after.alerts > 0 || wantsOnlyRecovery(policy);
		return isExpected && policy.alertOn.includes('recovered') && wording.recovered(after);
	}
	const raisedBefore = before?.endedAt === undefined ? (before?.alerts ?? 0) : 0;
	if (after.alerts === raisedBefore) return false;
	return raisedBefore === 0 ? wording.begun(after) : wording.reminder(after);
}

/** Observations that change no incident cost no call to the store. */
async function claimAlerts(
	observations: Observation[],
	{ state }: ChainResponse,
	{ policy, store, origin }: Parts,
): Promise<ClaimedAlert[]> {
	const cell = incidentCell(policy.chainName);
	const known = valueOf(state.cells, cell);
	const marks = marksOf(origin);
	const observed: Update<Incidents> = (incidents, now) =>
		observations.reduce(
			(all, { subject, update }) => withUpdate(all, nameOf(subject, marks, incidents), update, now),
			incidents,
		);
	if (observed(known, state.now) === known) return [];

	const { before, after } = await store.update(cell, observed);
	return observations.flatMap(({ subject, event, wording }): ClaimedAlert | [] => {
		const name = nameOf(subject, marks, before);
		const [was, incident] = [before?.[name], after?.[name]];
		const lines = incident && incident !== was && news(wording, policy, was, incident);
		if (!incident || !lines) return [];
		const { startedAt: incidentStartedAt, thread: replyTo } = incident;
		return { event, lines, topic: name, incidentStartedAt, replyTo };
	});
}

/** Adds a request to the chain's incidents. */
export async function claimRequestAlerts(
	response: ChainResponse,
	phrases: Phrases,
	parts: Parts,
): Promise<ClaimedAlert[]> {
	const { state, result } = response;
	const known = valueOf(state.cells, incidentCell(parts.policy.chainName));
	if (!known && result.status === 'success' && result.attempts.length <= 1) return [];
	return claimAlerts(observeRequest(response, phrases, parts), response, parts);
}

/** Adds a rehearsal to its row's incident. Any failure needs action, since the owner asked to know. */
export function claimRehearsalAlerts(
	response: ChainResponse,
	row: Row,
	parts: Parts,
): Promise<ClaimedAlert[]> {
	const chain = chainLabel(parts.policy.chainName, parts.origin);
	const observation = {
		subject: `row ${row.name}`,
		wording: rehearsalWording(chain, row, response.result),
		...(response.reply ? answer(response, parts) : hit(response, 'needs_action', parts)),
	};
	return claimAlerts([observation], response, parts);
}

/** Has the later alerts of a post's incident reply to it. */
export async function keepThread(
	store: Store,
	chain: string,
	post: Post,
	thread: Thread,
): Promise<void> {
	if (post.incidentStartedAt === undefined) return;
	const update = recordThread(post.incidentStartedAt, thread);
	await store.update(incidentCell(chain), (all, now) => withUpdate(all, post.topic, update, now));
}

/** Lets the next failure raise an alert at once. The incidents stay open, so their end is still told. */
export async function endAlertWaits(store: Store, chain: string): Promise<void> {
	await store.update(incidentCell(chain), (incidents, now) => {
		const update: IncidentUpdate = (incident) => incident && { ...incident, nextAlertAt: now };
		const names = Object.keys(incidents ?? {});
		return names.reduce((all, name) => withUpdate(all, name, update, now), incidents);
	});
}
