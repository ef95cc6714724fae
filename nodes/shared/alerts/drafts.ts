/** The alerts outside an incident. Each topic is raised once in a window. */

import { utcTime } from '../base/text';
import { FAILURES } from '../chat/failures';
import type { CircuitChange } from '../engine/breaker/circuitCell';
import { claimWindow } from './windows';
import type { AlertEvent } from '../options/chain';
import { aboutBudget, aboutPrice } from './budgetDrafts';
import { causes, duration, inert, isOwnTrouble, rowLabel, type Occasion } from './compose';
import type { Draft } from './delivery';
import { isOutage, wantsOnlyRecovery } from './incidents';

const DRILL = '🧪 This is a drill. The failures marked "simulated" are not real.';

function aboutRequest(occasion: Occasion): Draft[] {
	const { result, outcome, chain, fate } = occasion;
	const draft = (event: AlertEvent, headline: string, topic: string = event) => [
		{ event, topic, lines: [headline, ...causes(result)] },
	];
	if (outcome === 'failed_over') {
		const backup = inert(result.final_provider ?? '');
		return draft(
			'failover',
			`🟡 ${chain} failed over: ${backup} answered, so the caller was served.`,
		);
	}
	if (result.status === 'success' || outcome === 'stopped') return [];

	// A request's own trouble has topics of its own, so that it cannot hold back the news of an outage.
	const event = result.stale ? 'stale' : 'degraded';
	const reasons = new Set(result.attempts.map((attempt) => attempt.fail_reason));
	if (result.degraded && reasons.size === 1 && reasons.has('refusal'))
		return draft(event, `🟠 ${chain} had a request refused, and ${fate}.`, 'refused');
	if (isOwnTrouble(occasion)) {
		const headline = `🟠 ${chain} is up, but could not answer one request, and ${fate}.`;
		return draft(event, headline, `${event} request`);
	}
	if (result.degraded)
		return draft(event, `🔴 ${chain} is degraded: no provider answered, and ${fate}.`);
	const old = duration((result.cache_age_seconds ?? 0) * 1000);
	return draft(event, `🟠 ${chain} had only a stale answer, ${old} old, and ${fate}.`);
}

function aboutCircuit({ id, circuit }: CircuitChange, { chain }: Occasion): Draft {
	const cause = circuit.lastCause ?? 'internal_error';
	const event = circuit.state === 'closed' ? 'recovered' : 'circuit_open';
	const lines =
		circuit.state === 'closed'
			? [`🟢 ${chain}: ${rowLabel(id)} has recovered, and its circuit is closed.`]
			: [
					`🟡 ${chain}: the circuit of ${rowLabel(id)} is open, so it is skipped until ${utcTime(circuit.until)}.`,
					`• Cause: ${FAILURES[cause].meaning} (${cause})`,
				];
	return { event, topic: `${event} ${id.provider}`, lines };
}

function draftsOf(occasion: Occasion): Draft[] {
	const { result, outcome, circuitChanges, caps, unpriced, policy } = occasion;
	if (result.drill) {
		return aboutRequest(occasion).map(({ event, topic, lines }) => {
			return { event, topic: `drill ${topic}`, lines: [DRILL, ...lines] };
		});
	}
	const hearsOfCircuits = policy.alertOn.includes('circuit_open') || wantsOnlyRecovery(policy);
	return [
		...(isOutage(occasion) || outcome === 'over_budget' ? [] : aboutRequest(occasion)),
		...(hearsOfCircuits ? circuitChanges.map((change) => aboutCircuit(change, occasion)) : []),
		...caps.map((cap) => aboutBudget(cap, occasion)),
		...unpriced.map((attempt) => aboutPrice(attempt, occasion)),
	];
}

function heldBackNote(count: number): string[] {
	const alerts = count === 1 ? '1 alert like this was' : `${count} alerts like this were`;
	return count > 0 ? [`${alerts} held back since the last one.`] : [];
}

/** The drafts that the owner wants, and whose window this request wins. A drill is told why it won none. */
export async function claimWindowAlerts(occasion: Occasion): Promise<Draft[]> {
	const { result, policy, store } = occasion;
	const explain = (why: string) =>
		result.drill && result.warnings.push(`This drill raised no alert, since ${why}`);
	const claimed: Draft[] = [];
	for (const { event, topic, lines, windowMs } of draftsOf(occasion)) {
		if (!policy.alertOn.includes(event)) {
			const advice =
				event === 'failover' ? ' To practise an outage, simulate the failure of every row.' : '';
			explain(`Alert On does not hold "${event}".${advice}`);
			continue;
		}
		const claim = await claimWindow(
			store,
			policy.chainName,
			topic,
			windowMs ?? policy.alertWindowMs,
		);
		if (!claim.won) {
			const wait = duration(Math.max(1000, claim.remainingMs));
			explain(`an earlier one did. Try again in ${wait}, or shorten the Alert Window.`);
			continue;
		}
		const note = heldBackNote(windowMs === undefined ? claim.heldBack : 0);
		claimed.push({ event, topic, lines: [...lines, ...note] });
	}
	return claimed;
}
