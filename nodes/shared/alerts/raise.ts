import { randomUUID } from 'node:crypto';
import type { Row } from '../chat/model';
import { cellOf } from '../engine/cells';
import type { ChainResponse } from '../engine/response';
import type { Policy } from '../engine/policy';
import type { Result } from '../engine/result';
import { nodeKeyOf, type Origin, type Store } from '../engine/store';
import { claimWindow } from '../engine/windows';
import type { Http } from '../outbound/http';
import { alertText, chainLabel, duration, usualFate, type Phrases } from './compose';
import type { ClaimedAlert, Destination, Post, Draft } from './delivery';
import { draftAlerts } from './drafts';
import { claimRehearsalAlerts, claimRequestAlerts, keepThread } from './incidents';
import { flushOutbox, type Outbox } from './outbox';
import { webhookOf, webhookWarnings } from './webhook';

/** What a node or the library brings to its alerts. */
export interface Alerting {
	origin: Origin;
	/** For the webhook. */
	http: Http;
	slack?: Destination;
	/** What becomes of a result that is stale or degraded, as a clause. `usualFate` if not given. */
	fateOf?: (result: Result) => string;
}

interface Parts extends Alerting {
	policy: Policy;
	store: Store;
}

const unwantedDrill = ({ event }: Draft): string =>
	`This drill raised no alert, since Alert On does not hold "${event}".${
		event === 'failover' ? ' To practise an outage, simulate the failure of every row.' : ''
	}`;

const repeatedDrill = (remainingMs: number): string =>
	`This drill raised no alert, since an earlier one did. Try again in ${duration(Math.max(1000, remainingMs))}, or shorten the Alert Window.`;

function heldBackNote(count: number): string[] {
	const alerts = count === 1 ? '1 alert like this was' : `${count} alerts like this were`;
	return count > 0 ? [`${alerts} held back since the last one.`] : [];
}

/** The drafts whose window this request wins. A drill is told why it won none. */
async function claimWindowAlerts(
	response: ChainResponse,
	phrases: Phrases,
	{ policy, store }: Parts,
): Promise<ClaimedAlert[]> {
	const { chainName, alertOn, alertWindowMs } = policy;
	const { drill, warnings } = response.result;
	const claimed: ClaimedAlert[] = [];
	for (const draft of draftAlerts(response, policy, phrases)) {
		const { event, window, lines, windowMs } = draft;
		if (!alertOn.includes(event)) {
			if (drill) warnings.push(unwantedDrill(draft));
			continue;
		}
		const claim = await claimWindow(store, chainName, window, windowMs ?? alertWindowMs);
		if (!claim.won) {
			if (drill) warnings.push(repeatedDrill(claim.remainingMs));
			continue;
		}
		const note = heldBackNote(windowMs === undefined ? claim.heldBack : 0);
		claimed.push({ event, topic: window, lines: [...lines, ...note] });
	}
	return claimed;
}

/** The outbox is the node's, and not the address's, so that its alerts arrive once the address is mended. */
const outboxCell = (chain: string, origin: Origin, { kind }: Destination) =>
	cellOf<Outbox>(chain, 'outbox', `${kind} ${nodeKeyOf(origin)}`);

/** Adds the alerts to the result, and sends them to every destination side by side. */
async function deliver({ result, state }: ChainResponse, claimed: ClaimedAlert[], parts: Parts) {
	const { policy, store, origin, http, slack } = parts;
	const posts = claimed.map(({ lines, ...alert }): Post => {
		const text = alertText(lines, origin);
		const { executionUrl } = origin;
		return { ...alert, id: randomUUID(), text, executionUrl, raisedAt: state.now };
	});
	result.alerts.push(...posts.map(({ event, text }) => ({ event, text })));

	async function sendTo(destination: Destination): Promise<void> {
		const cell = outboxCell(policy.chainName, origin, destination);
		const sent = await flushOutbox({ store, state, cell }, destination, posts);
		for (const { post, delivery } of sent) {
			if ('problem' in delivery) {
				const { label } = destination;
				result.warnings.push(`The alert was not posted to ${label}: ${delivery.problem}.`);
			} else if (delivery.thread) {
				await keepThread(store, policy.chainName, post, delivery.thread);
			}
		}
	}
	await Promise.all([...(slack ? [slack] : []), ...webhookOf(policy, origin, http)].map(sendTo));
}

/** Raises the alerts that fall to this request. Those that could not be delivered earlier go too. */
export async function raiseAlerts(response: ChainResponse, parts: Parts): Promise<void> {
	const { policy, origin, fateOf = usualFate } = parts;
	const { result } = response;
	const fateIn = response.outcome === 'stopped' ? () => 'the caller gave up waiting' : fateOf;
	const phrases = {
		chain: chainLabel(policy.chainName, origin),
		fate: result.status === 'success' ? '' : fateIn(result),
	};
	const claimed = [
		...(result.drill ? [] : await claimRequestAlerts(response, phrases, parts)),
		...(await claimWindowAlerts(response, phrases, parts)),
	];
	result.warnings.push(...webhookWarnings(policy));
	await deliver(response, claimed, parts);
}

/** A rehearsal tells of its one row, and never of an outage. */
export async function raiseRehearsalAlerts(
	response: ChainResponse,
	row: Row,
	parts: Parts,
): Promise<void> {
	await deliver(response, await claimRehearsalAlerts(response, row, parts), parts);
}
