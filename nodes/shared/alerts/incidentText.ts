import { utcTime } from '../base/text';
import type { Attempt } from '../engine/result';
import type { AlertEvent } from '../options/chain';
import { causes, duration, inert, rowLabel, type Occasion } from './compose';
import { isFlapping, type Incident } from './incident';

const FLAPPING =
	'It keeps coming and going, so it counts as over only after an alert window without a failure.';

/** What one request shows of an incident: a failure, or as `recovered` an answer. */
export interface Sighting {
	event: AlertEvent;
	/** Not set for an outage of the whole chain. */
	row?: Pick<Attempt, 'provider' | 'model'>;
	/** What is wrong with that row. */
	details?: string[];
}

function toll({ hits, stale }: Incident): string {
	const requests = hits === 1 ? '1 request' : `${hits} requests`;
	return `${requests}: ${hits - stale} got no answer, and ${stale} a stale answer`;
}

/** The alert for an incident that has just begun, gone on for longer, or ended. */
export function incidentLines(
	incident: Incident,
	{ row, details = [] }: Sighting,
	{ chain, fate, result }: Occasion,
): string[] {
	const { startedAt, lastHitAt, endedAt, alerts } = incident;
	const after = `after ${duration((endedAt ?? lastHitAt) - startedAt)}`;
	const flapping = isFlapping(incident) ? [FLAPPING] : [];
	if (row) {
		const name = `${chain}: ${rowLabel(row)}`;
		if (endedAt !== undefined) return [`🟢 ${name} has recovered ${after}.`];
		if (alerts > 1) return [`🔧 ${name} still needs action ${after}.`, ...details];
		return [`🔧 ${name} needs action.`, ...details, ...flapping];
	}
	if (endedAt !== undefined) {
		return [
			`🟢 ${chain} has recovered ${after}: ${inert(result.final_provider ?? '')} answered.`,
			`The outage hit ${toll(incident)}. The last was at ${utcTime(lastHitAt)}.`,
		];
	}
	if (alerts > 1) {
		const soFar = `So far it has hit ${toll(incident)}.`;
		return [`🔴 ${chain} is still down ${after}.`, soFar, ...causes(result)];
	}
	const headline = `${result.stale ? '🟠' : '🔴'} ${chain} is down: no provider answered, and ${fate}.`;
	return [headline, ...causes(result), ...flapping];
}
