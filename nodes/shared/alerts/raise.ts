import { randomUUID } from 'node:crypto';
import type { Row } from '../chat/model';
import type { ChainResponse } from '../engine/response';
import type { Result } from '../engine/result';
import type { Origin } from '../engine/store';
import type { Http } from '../outbound/http';
import { alertText, chainLabel, type Occasion } from './compose';
import type { Destination, Draft, Post } from './delivery';
import { claimWindowAlerts } from './drafts';
import { claimIncidentAlerts, keepThread, rehearsalSighting, requestSightings } from './incidents';
import { flushOutbox } from './outbox';
import { webhookOf } from './webhook';

/** What a node or the library brings to its alerts. */
export interface Alerting {
	origin: Origin;
	/** For the webhook. */
	http: Http;
	slack?: Destination;
	/** What becomes of a result that is stale or degraded, as a clause, if the caller is not simply told. */
	fateOf?: (result: Result) => string;
}

type Parts = Alerting & Pick<Occasion, 'policy' | 'store'>;

function fateIn({ result, outcome }: ChainResponse, { fateOf }: Alerting): string {
	if (result.status === 'success') return '';
	if (outcome === 'stopped') return 'the caller gave up waiting';
	return fateOf?.(result) ?? `the caller got ${result.stale ? 'a stale answer' : 'an error'}`;
}

function occasionOf(response: ChainResponse, parts: Parts): Occasion {
	const { policy, store, origin } = parts;
	const chain = chainLabel(policy.chainName, origin);
	return { ...response, policy, store, origin, chain, fate: fateIn(response, parts) };
}

/** Adds the alerts to the result, and sends them to every destination side by side. */
async function deliver(drafts: Draft[], occasion: Occasion, { http, slack }: Alerting) {
	const { result, state, origin } = occasion;
	const posts = drafts.map(({ lines, ...alert }): Post => {
		const text = alertText(lines, origin);
		const { executionUrl } = origin;
		return { ...alert, id: randomUUID(), text, executionUrl, raisedAt: state.now };
	});
	result.alerts.push(...posts.map(({ event, text }) => ({ event, text })));

	async function sendTo(destination: Destination): Promise<void> {
		for (const { post, delivery } of await flushOutbox(occasion, destination, posts)) {
			if ('problem' in delivery) {
				result.warnings.push(
					`The alert was not posted to ${destination.label}: ${delivery.problem}.`,
				);
			} else if (delivery.thread) {
				await keepThread(occasion, post, delivery.thread);
			}
		}
	}
	await Promise.all([slack ?? [], webhookOf(occasion, http) ?? []].flat().map(sendTo));
}

/** Raises the alerts that fall to this request. Those that could not be delivered earlier go too. */
export async function raiseAlerts(response: ChainResponse, parts: Parts): Promise<void> {
	const occasion = occasionOf(response, parts);
	const ofIncidents = await claimIncidentAlerts(requestSightings(occasion), occasion);
	await deliver([...ofIncidents, ...(await claimWindowAlerts(occasion))], occasion, parts);
}

export async function raiseRehearsalAlerts(response: ChainResponse, row: Row, parts: Parts) {
	const occasion = occasionOf(response, parts);
	const drafts = await claimIncidentAlerts([rehearsalSighting(row, occasion)], occasion);
	await deliver(drafts, occasion, parts);
}
