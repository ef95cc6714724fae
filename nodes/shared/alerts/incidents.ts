import { hash } from 'node:crypto';
import type { ChainResponse } from '../engine/chain';
import type { FailReason } from '../chat/failures';
import type { Policy } from '../engine/policy';
import { cellOf, valueOf, type Update } from '../engine/cells';
import type { Origin, Store } from '../engine/store';
import type { AlertEvent } from '../options/chain';
import { chainLabel, isOwnTrouble, lastAttempts } from './compose';
import type { ClaimedAlert } from './delivery';
import {
	recordAnswer,
	recordDelivery,
	recordHit,
	type Incident,
	type IncidentUpdate,
} from './incident';
import { outageWording, rowWording, type Wording } from './incidentText';

const OUTAGE = 'outage';
const NEEDS_A_PERSON: Array<FailReason | undefined> = ['auth_failed', 'billing', 'model_not_found'];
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

export const isOutage = (response: ChainResponse): boolean =>
	response.result.status !== 'success' && !response.isOverBudget && !isOwnTrouble(response);

/** Whether `recovered` is all that the owner asked to hear about trouble, so that no alert precedes it. */
export const wantsOnlyRecovery = ({ alertOn }: Policy): boolean =>
	!alertOn.some((event) => ['stale', 'degraded', 'needs_action', 'circuit_open'].includes(event));

/** The nodes of a chain may have different rows. An incident concerns those that it hit, and their copies. */
const marksOf = ({ setup, nodeId }: Origin): string[] =>
	[setup, nodeId].map((part) => hash('sha256', JSON.stringify([part])).slice(0, 16));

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

function observe(response: ChainResponse, policy: Policy, marks: string[]): Observation[] {
	const { result, state } = response;
	const { alertOn, alertWindowMs } = policy;
	const chain = chainLabel(policy.chainName);
	const hit = (event: AlertEvent) => {
		const beganAt = state.now - result.latency_ms;
		const mayAlert = alertOn.includes(event);
		return {
			event,
			update: recordHit({ beganAt, mayAlert, marks, isStale: result.stale }, alertWindowMs),
		};
	};
	const outage = { subject: OUTAGE, wording: outageWording(chain, result) };
	if (isOutage(response)) return [{ ...outage, ...hit(result.stale ? 'stale' : 'degraded') }];
	if (!response.reply) return [];

	const calledAt = state.now - (result.attempts.at(-1)?.latency_ms ?? 0);
	const answer = { event: 'recovered', update: recordAnswer(calledAt, alertWindowMs) } as const;
	const rows = lastAttempts(result).flatMap((attempt) => {
		const row = { subject: `row ${attempt.provider}`, wording: rowWording(chain, attempt, result) };
		if (attempt.valid) return { ...row, ...answer };
		const isWanted = alertOn.includes('needs_action');
		return isWanted && NEEDS_A_PERSON.includes(attempt.fail_reason)
			? { ...row, ...hit('needs_action') }
			: [];
	});
	return [{ ...outage, ...answer }, ...rows];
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
		const isExpected = after.alerts > 0 || wantsOnlyRecovery(policy);
		return isExpected && policy.alertOn.includes('recovered') && wording.recovered(after);
	}
	const raisedBefore = before?.endedAt === undefined ? (before?.alerts ?? 0) : 0;
	if (after.alerts === raisedBefore) return false;
	return raisedBefore === 0 ? wording.begun(after) : wording.reminder(after);
}

/** Adds a request to the chain's incidents. One that changes none costs no call to the store. */
export async function claimIncidentAlerts(
	response: ChainResponse,
	policy: Policy,
	store: Store,
	origin: Origin,
): Promise<ClaimedAlert[]> {
	const { state, result } = response;
	const cell = incidentCell(policy.chainName);
	const known = valueOf(state.cells, cell);
	if (!known && result.status === 'success' && result.attempts.length <= 1) return [];
	const marks = marksOf(origin);
	const observations = observe(response, policy, marks);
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
		const isOver = event === 'recovered';
		return {
			event,
			lines,
			replyTo: incident.thread,
			isBroadcast: isOver,
			async record(delivery) {
				if (isOver) return;
				const update = recordDelivery(incident, delivery);
				await store.update(cell, (all, now) => withUpdate(all, name, update, now));
			},
		};
	});
}

/** Lets the next failure raise an alert at once. The incidents stay open, so their end is still told. */
export async function endAlertWaits(store: Store, chain: string): Promise<void> {
	await store.update(incidentCell(chain), (incidents, now) => {
		const update: IncidentUpdate = (incident) => incident && { ...incident, nextAlertAt: now };
		const names = Object.keys(incidents ?? {});
		return names.reduce((all, name) => withUpdate(all, name, update, now), incidents);
	});
}
