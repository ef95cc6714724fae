import { digest } from '../base/digest';
import { needsAction } from '../chat/failures';
import type { Row } from '../chat/model';
import { cellOf, valueOf, type Update } from '../engine/cells';
import type { Policy } from '../engine/policy';
import type { ChainResponse } from '../engine/response';
import type { Result } from '../engine/result';
import type { Origin, Store } from '../engine/store';
import { causeOf, causes, inert, isOwnTrouble, lastAttempts, type Occasion } from './compose';
import type { Draft, Post, Thread } from './delivery';
import { recordAnswer, recordHit, recordThread } from './incident';
import type { Incident, IncidentUpdate } from './incident';
import { incidentLines, type Sighting } from './incidentText';

/** Rows come and go, and the incidents of those that went must not pile up. */
const MOST_KEPT = 50;

const REHEARSED =
	'It failed a rehearsal with a real request. No caller was affected, but it may not help in an outage.';

/** A chain's incidents by name: outages, and rows that need action. */
type Incidents = Record<string, Incident>;

const incidentCell = (chain: string) => cellOf<Incidents>(chain, 'incident');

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

export function requestSightings(occasion: Occasion): Sighting[] {
	const { result, reply, policy } = occasion;
	if (result.drill) return [];
	if (isOutage(occasion)) return [{ event: result.stale ? 'stale' : 'degraded' }];
	if (!reply) return [];

	const ofRows = lastAttempts(result).flatMap((row): Sighting | [] => {
		if (!row.fail_reason) return { event: 'recovered', row };
		if (!needsAction(row.fail_reason) || !policy.alertOn.includes('needs_action')) return [];
		const served = `Callers are served by ${inert(result.final_provider ?? '')} meanwhile.`;
		return { event: 'needs_action', row, details: [...causeOf(row), served] };
	});
	return [{ event: 'recovered' }, ...ofRows];
}

/** A rehearsal tells of its one row, and never of an outage. Any failure needs action, since the owner asked to know. */
export const rehearsalSighting = ({ name, model }: Row, { reply, result }: Occasion): Sighting => ({
	event: reply ? 'recovered' : 'needs_action',
	row: { provider: name, model },
	details: [...causes(result), REHEARSED],
});

/** Hashes of a node's rows and of its ID. An incident concerns only the nodes that share a mark with one that it hit. */
const marksOf = ({ setup, nodeId }: Origin): string[] =>
	[setup, nodeId].map((part) => digest([part]).slice(0, 16));

/** The name of this node's incident of a row or the chain: an open one, else an ended one, else a new one. */
function nameOf({ row }: Sighting, marks: string[], incidents: Incidents = {}): string {
	const subject = row ? `row ${row.provider}` : 'outage';
	const own = Object.entries(incidents).filter(
		([name, incident]) =>
			name.split('\n')[0] === subject &&
			(incident.marks?.some((mark) => marks.includes(mark)) ?? true),
	);
	const [name] = own.find(([, { endedAt }]) => endedAt === undefined) ?? own.at(-1) ?? [];
	return name ?? `${subject}\n${marks[0]}`;
}

function updateOf({ event }: Sighting, marks: string[], occasion: Occasion): IncidentUpdate {
	const { result, state, policy } = occasion;
	const calledAt = state.now - (result.attempts.at(-1)?.latency_ms ?? 0);
	if (event === 'recovered') return recordAnswer(calledAt, policy.alertWindowMs);
	const beganAt = state.now - result.latency_ms;
	const mayAlert = policy.alertOn.includes(event);
	return recordHit({ beganAt, mayAlert, marks, isStale: result.stale }, policy.alertWindowMs);
}

function withUpdate(all: Incidents | undefined, name: string, update: IncidentUpdate, now: number) {
	const incident = update(all?.[name], now);
	if (!incident || incident === all?.[name]) return all;
	const others = Object.entries(all ?? {}).filter(([other]) => other !== name);
	return Object.fromEntries([...others, [name, incident] as const].slice(-MOST_KEPT));
}

/** Whether a change to an incident raises an alert. */
function isNews(before: Incident | undefined, after: Incident, policy: Policy): boolean {
	const wasOpen = before !== undefined && before.endedAt === undefined;
	if (after.endedAt === undefined) return after.alerts > (wasOpen ? before.alerts : 0);
	const isExpected = after.alerts > 0 || wantsOnlyRecovery(policy);
	return wasOpen && isExpected && policy.alertOn.includes('recovered');
}

/** Adds the sightings to the chain's incidents. Those that change none cost no call to the store. */
export async function claimIncidentAlerts(
	sightings: Sighting[],
	occasion: Occasion,
): Promise<Draft[]> {
	const { state, policy, store, origin } = occasion;
	const cell = incidentCell(policy.chainName);
	const known = valueOf(state.cells, cell);
	if (!known && sightings.every(({ event }) => event === 'recovered')) return [];

	const marks = marksOf(origin);
	const sighted: Update<Incidents> = (incidents, now) =>
		sightings.reduce(
			(all, one) =>
				withUpdate(all, nameOf(one, marks, incidents), updateOf(one, marks, occasion), now),
			incidents,
		);
	if (sighted(known, state.now) === known) return [];

	const { before, after } = await store.update(cell, sighted);
	return sightings.flatMap((sighting): Draft | [] => {
		const topic = nameOf(sighting, marks, before);
		const incident = after?.[topic];
		if (!incident || !isNews(before?.[topic], incident, policy)) return [];
		const lines = incidentLines(incident, sighting, occasion);
		const { startedAt: incidentStartedAt, thread: replyTo } = incident;
		return { event: sighting.event, topic, lines, incidentStartedAt, replyTo };
	});
}

/** Has the later alerts of a post's incident reply to it. */
export async function keepThread({ store, policy }: Occasion, post: Post, thread: Thread) {
	if (post.incidentStartedAt === undefined) return;
	const update = recordThread(post.incidentStartedAt, thread);
	const cell = incidentCell(policy.chainName);
	await store.update(cell, (all, now) => withUpdate(all, post.topic, update, now));
}

/** Lets the next failure raise an alert at once. The incidents stay open, so their end is still told. */
export async function endAlertWaits(store: Store, chain: string): Promise<void> {
	await store.update(incidentCell(chain), (incidents, now) => {
		const due = Object.entries(incidents ?? {}).map(
			([name, one]) => [name, { ...one, nextAlertAt: now }] as const,
		);
		return incidents && Object.fromEntries(due);
	});
}
