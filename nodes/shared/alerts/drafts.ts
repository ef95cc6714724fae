import { utcTime } from '../base/text';
import type { CircuitChange } from '../engine/breaker/breaker';
import type { ChainResponse } from '../engine/response';
import { FAILURES } from '../chat/failures';
import type { Policy } from '../engine/policy';
import type { AlertEvent } from '../options/chain';
import { aboutBudget, aboutPrice } from './budgetDrafts';
import { causes, duration, inert, isOwnTrouble, type Phrases } from './compose';
import { isOutage, wantsOnlyRecovery } from './incidents';
import type { Draft } from './delivery';

function aboutRequest(response: ChainResponse, { chain, fate }: Phrases): Draft[] {
	const { result, outcome } = response;
	// A request's own trouble has windows of its own, so that it cannot hold back the news of an outage.
	const isOwn = result.status !== 'success' && isOwnTrouble(response);
	const draft = (
		event: AlertEvent,
		headline: string,
		window = event + (isOwn ? ' request' : ''),
	) => [{ event, window, lines: [headline, ...causes(result)] }];
	const reasons = new Set(result.attempts.map((attempt) => attempt.fail_reason));
	if (result.degraded && reasons.size === 1 && reasons.has('refusal')) {
		const headline = `🟠 ${chain} had a request refused, and ${fate}.`;
		return draft('degraded', headline, 'refused');
	}
	if (isOwn) {
		const headline = `🟠 ${chain} is up, but could not answer one request, and ${fate}.`;
		return draft(result.stale ? 'stale' : 'degraded', headline);
	}
	if (result.degraded) {
		const headline = `🔴 ${chain} is degraded: no provider answered, and ${fate}.`;
		return draft('degraded', headline);
	}
	if (result.stale) {
		const old = duration((result.cache_age_seconds ?? 0) * 1000);
		return draft('stale', `🟠 ${chain} had only a stale answer, ${old} old, and ${fate}.`);
	}
	if (outcome !== 'failed_over') return [];
	const backup = inert(result.final_provider ?? '');
	const headline = `🟡 ${chain} failed over: ${backup} answered, so the caller was served.`;
	return draft('failover', headline);
}

function aboutCircuit({ id, circuit }: CircuitChange, chain: string): Draft {
	const row = `${inert(id.provider)} (${inert(id.model)})`;
	const draft = (event: AlertEvent, ...lines: string[]) => ({
		event,
		lines,
		window: `${event} ${id.provider}`,
	});
	if (circuit.state === 'closed') {
		return draft('recovered', `🟢 ${chain}: ${row} has recovered, and its circuit is closed.`);
	}
	const cause = circuit.lastCause ?? 'internal_error';
	return draft(
		'circuit_open',
		`🟡 ${chain}: the circuit of ${row} is open, so it is skipped until ${utcTime(circuit.until)}.`,
		`• Cause: ${FAILURES[cause].meaning} (${cause})`,
	);
}

const asDrill = ({ event, window, lines }: Draft): Draft => ({
	event,
	window: `drill ${window}`,
	lines: ['🧪 This is a drill. The failures marked "simulated" are not real.', ...lines],
});

/** Every alert outside an incident that a request could raise. Settings and windows decide which it does. */
export function draftAlerts(response: ChainResponse, policy: Policy, phrases: Phrases): Draft[] {
	const { result, outcome, circuitChanges, caps, unpriced, state } = response;
	const news = circuitChanges.length + caps.length + unpriced.length;
	if (result.status === 'success' && outcome !== 'failed_over' && news === 0) return [];
	const { chain } = phrases;
	const request = aboutRequest(response, phrases);
	if (result.drill) return outcome === 'stopped' ? [] : request.map(asDrill);

	const circuits = circuitChanges.map((change) => aboutCircuit(change, chain));

	const hearsOfCircuits = policy.alertOn.includes('circuit_open') || wantsOnlyRecovery(policy);
	return [
		...(isOutage(response) || outcome === 'over_budget' || outcome === 'stopped' ? [] : request),
		...(hearsOfCircuits ? circuits : []),
		...caps.map((cap) => aboutBudget(cap, policy, chain, state.now)),
		...unpriced.map((attempt) => aboutPrice(attempt, chain)),
	];
}
