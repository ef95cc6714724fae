import { utcTime } from '../base/text';
import type { Attempt, Result } from '../engine/result';
import { causeOf, causes, duration, inert } from './compose';
import { isFlapping, type Incident } from './incident';

/** What is said of one kind of incident. */
export interface Wording {
	begun(incident: Incident): string[];
	reminder(incident: Incident): string[];
	recovered(incident: Incident): string[];
}

const lengthOf = ({ startedAt, lastHitAt, endedAt = lastHitAt }: Incident): string =>
	duration(endedAt - startedAt);

function toll({ hits, stale }: Incident): string {
	const requests = hits === 1 ? '1 request' : `${hits} requests`;
	return `${requests}: ${hits - stale} got an error, and ${stale} a stale answer`;
}

const flappingNote = (incident: Incident): string[] =>
	isFlapping(incident)
		? [
				'It keeps coming and going, so it counts as over only after an alert window without a failure.',
			]
		: [];

export function outageWording(chain: string, result: Result): Wording {
	const headline = result.stale
		? `🟠 ${chain} is down: no provider answered, and the caller got a stale answer.`
		: `🔴 ${chain} is down: no provider answered, and the caller got an error.`;
	return {
		begun: (incident) => [headline, ...causes(result), ...flappingNote(incident)],
		reminder: (incident) => [
			`🔴 ${chain} is still down after ${lengthOf(incident)}.`,
			`So far it has hit ${toll(incident)}.`,
			...causes(result),
		],
		recovered: (incident) => [
			`🟢 ${chain} has recovered after ${lengthOf(incident)}: ${inert(result.final_provider ?? '')} answered.`,
			`The outage hit ${toll(incident)}. The last was at ${utcTime(incident.lastHitAt)}.`,
		],
	};
}

export function rowWording(chain: string, attempt: Attempt, result: Result): Wording {
	const row = `${chain}: ${inert(attempt.provider)} (${inert(attempt.model)})`;
	const details = [
		...causeOf(attempt),
		`Callers are served by ${inert(result.final_provider ?? '')} meanwhile.`,
	];
	return {
		begun: (incident) => [`🔧 ${row} needs action.`, ...details, ...flappingNote(incident)],
		reminder: (incident) => [
			`🔧 ${row} still needs action after ${lengthOf(incident)}.`,
			...details,
		],
		recovered: (incident) => [`🟢 ${row} has recovered after ${lengthOf(incident)}.`],
	};
}
