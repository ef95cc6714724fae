import type { ChainResponse } from '../engine/chain';
import type { Policy } from '../engine/policy';
import type { Store } from '../engine/store';
import { claimWindow, shortenWindow } from '../engine/windows';
import { alertText, duration, type Origin } from './compose';
import { RETRY_MS, type ClaimedAlert, type Delivery, type Post } from './delivery';
import { draftAlerts, type Draft } from './drafts';
import { claimIncidentAlerts } from './incidents';

export interface Alerting {
	origin: () => Origin;
	deliver?: (post: Post) => Promise<Delivery>;
}

const unwantedDrill = ({ event }: Draft): string =>
	`This drill raised no alert, since Alert On does not hold "${event}".${
		event === 'failover' ? ' To rehearse an outage, simulate the failure of every row.' : ''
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
	policy: Policy,
	store: Store,
): Promise<ClaimedAlert[]> {
	const { chainName, alertOn, alertWindowMs } = policy;
	const { drill, warnings } = response.result;
	const claimed: ClaimedAlert[] = [];
	for (const draft of draftAlerts(response, policy)) {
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
		claimed.push({
			event,
			lines: [...lines, ...heldBackNote(windowMs === undefined ? claim.heldBack : 0)],
			async record(delivery) {
				if ('thread' in delivery) return;
				await shortenWindow(store, chainName, window, {
					lengthMs: RETRY_MS,
					heldBack: claim.heldBack,
				});
			},
		});
	}
	return claimed;
}

/** Adds to the result the alerts that fall to this request, and delivers them. */
export async function raiseAlerts(
	response: ChainResponse,
	policy: Policy,
	store: Store,
	{ origin, deliver }: Alerting,
): Promise<void> {
	const { alerts, warnings, drill } = response.result;
	const claimed = [
		...(drill ? [] : await claimIncidentAlerts(response, policy, store, origin())),
		...(await claimWindowAlerts(response, policy, store)),
	].map((alert) => ({ ...alert, text: alertText(alert.lines, origin()) }));
	alerts.push(...claimed.map(({ event, text }) => ({ event, text })));
	if (!deliver) return;

	// Side by side, so that Slack's time limit holds for all of them together.
	await Promise.all(
		claimed.map(async (alert) => {
			const delivery = await deliver(alert);
			if ('problem' in delivery) warnings.push(delivery.problem);
			await alert.record(delivery);
		}),
	);
}
