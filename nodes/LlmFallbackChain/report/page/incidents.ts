import { meaningOf } from '../../../shared/health/health';
import { counted, dayAndTime, length } from '../format';
import type { Report, Status } from '../status';
import { markup, type Html } from './html';
import { badge, chainLink, dotted, entry, list, quiet, section } from './parts';
import { timeline } from './timeline';

const INCIDENTS_SHOWN = 5;
const CHAINS_NAMED = 3;

function incidentLine(report: Report, incident: Status['incidents'][number]): Html {
	const { provider, cause, chains, failures, started_at, ended_at, length_seconds } = incident;
	const what =
		provider === null ? badge('bad', 'No row answered') : badge('warn', `${provider} failed`);
	const span = failures > 1 ? `for ${length(length_seconds * 1000)}` : 'once';
	const notes = [
		...chains
			.slice(0, report.view.chain ? 0 : CHAINS_NAMED)
			.map((chain) => chainLink(report, chain)),
		chains.length > CHAINS_NAMED && counted(chains.length - CHAINS_NAMED, 'more chain'),
		failures > 1 && counted(failures, 'request'),
		ended_at
			? `over by ${dayAndTime(ended_at)}`
			: markup`<b>no answer since${chains.length > 1 && ' in some'}</b>`,
	];
	return entry(markup`${what} ${span}: ${meaningOf(cause)}`, dayAndTime(started_at), dotted(notes));
}

export function whatHappened(report: Report): Html {
	const { requests, incidents, incidents_from, covered_from } = report.status;
	const isPartial = incidents_from > covered_from;
	return section('What happened', [
		requests > 0 && timeline(report),
		list(
			incidents.map((incident) => incidentLine(report, incident)),
			INCIDENTS_SHOWN,
		),
		isPartial && quiet(`Incidents before ${dayAndTime(incidents_from)} may be missing.`),
		!isPartial && incidents.length === 0 && quiet('There was no incident.'),
	]);
}
