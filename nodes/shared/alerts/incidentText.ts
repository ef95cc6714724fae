import { utcTime } from '../base/text';
import type { Row } from '../chat/model';
import type { Attempt, Result } from '../engine/result';
import { causeOf, causes, duration, inert, type Phrases } from './compose';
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
	return `${requests}: ${hits - stale} got no answer, and ${stale} a stale answer`;
}

const flappingNote = (incident: Incident): string[] =>
	isFlapping(incident)
		? [
				'It keeps coming and going, so it counts as over only after an alert window without a failure.',
			]
		: [];

export function outageWording({ chain, fate }: Phrases, result: Result): Wording {
	const headline = `${result.stale ? '🟠' : '🔴'} ${chain} is down: no provider answered, and ${fate}.`;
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

function aboutRow(row: string, details: string[]): Wording {
	return {
		begun: (incident) => [`🔧 ${row} needs action.`, ...details, ...flappingNote(incident)],
		reminder: (incident) => [
			`🔧 ${row} still needs action after ${lengthOf(incident)}.`,
			...details,
		],
		recovered: (incident) => [`🟢 ${row} has recovered after ${lengthOf(incident)}.`],
	};
}

const rowLabel = (chain: string, { provider, model }: Pick<Attempt, 'provider' | 'model'>) =>
	`${chain}: ${inert(provider)} (${inert(model)})`;

export const rowWording = (chain: string, attempt: Attempt, result: Result): Wording =>
	aboutRow(rowLabel(chain, attempt), [
		...causeOf(attempt),
		`Callers are served by ${inert(result.final_provider ?? '')} meanwhile.`,
	]);

export const rehearsalWording = (chain: string, { name, model }: Row, result: Result): Wording =>
	aboutRow(rowLabel(chain, { provider: name, model }), [
		...causes(result),
		'It failed a rehearsal with a real request. No caller was affected, but it may not help in an outage.',
	]);
