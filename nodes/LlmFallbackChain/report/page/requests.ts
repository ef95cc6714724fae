import { TROUBLES, type Outcome } from '../../../shared/engine/outcome';
import { meaningOf } from '../../../shared/health/health';
import { dayAndTime, whole } from '../format';
import type { Report, Status } from '../status';
import { markup, type Content, type Html } from './html';
import { byCause, chainLink, dotted, entry, folded, link, list, quiet, section } from './parts';

const REQUESTS_SHOWN = 5;

/** In the order in which the chart stacks them. */
export const OUTCOMES: Record<Outcome, { label: string; meaning: string }> = {
	answered: { label: 'answered', meaning: 'The first choice answered.' },
	cached: { label: 'from the cache', meaning: 'No row was asked.' },
	failed_over: { label: 'failed over', meaning: 'Another row answered.' },
	stopped: { label: 'stopped', meaning: 'The caller left before the answer.' },
	over_budget: { label: 'over a budget', meaning: 'No row was asked, as a budget was spent.' },
	stale: { label: 'stale', meaning: 'No row answered, and an earlier answer was used.' },
	degraded: { label: 'degraded', meaning: 'There was no answer.' },
};

export const swatch = (outcome: string): Html => markup`<i class="swatch ${outcome}"></i>`;

type Request = Status['troubled_requests'][number];

function causesOf({ outcome, cause, failures, final_provider }: Request): Content[] {
	if (outcome === 'over_budget') return [meaningOf(outcome)];
	const wasSkipped = cause && !failures.some(({ fail_reason }) => fail_reason === cause);
	return [
		wasSkipped && cause !== 'stopped' && `First choice: ${meaningOf(cause)}`,
		...byCause(failures.map(({ provider, fail_reason }) => ({ provider, cause: fail_reason }))),
		outcome === 'failed_over' && `${final_provider} answered`,
		outcome === 'stopped' && meaningOf(outcome),
	];
}

function requestLine(report: Report, request: Request): Html {
	const { at, chain, caller, execution_id: id, execution_url: url } = request;
	const execution = url && markup`<a href="${url}">${id ? `Execution ${id}` : 'Executions'}</a>`;
	const who = dotted([chainLink(report, chain), caller && link(report, { caller }, caller)]);
	return entry(who, dotted([dayAndTime(at), execution]), dotted(causesOf(request)));
}

const failureLine = (failure: Status['recent_failures'][number]): Html =>
	entry(
		markup`<b>${failure.provider}</b> ${failure.fail_reason}${failure.http_status !== null && `, HTTP ${failure.http_status}`}`,
		dayAndTime(failure.at),
		failure.message ?? meaningOf(failure.fail_reason),
	);

export function troubledRequests(report: Report): Html {
	const { status } = report;
	const groups = TROUBLES.filter((outcome) => status[outcome] > 0).map((outcome, index) => {
		const { label, meaning } = OUTCOMES[outcome];
		const own = status.troubled_requests.filter((request) => request.outcome === outcome);
		const title = markup`${swatch(outcome)}<b>${whole(status[outcome])} ${label}</b> <span class="quiet">${meaning}</span>`;
		const body = [
			list(
				own.map((request) => requestLine(report, request)),
				REQUESTS_SHOWN,
			),
			own.length < status[outcome] && quiet(`These are the newest ${own.length}.`),
		];
		return folded(title, body, index === 0);
	});
	const failures = status.recent_failures.map(failureLine);
	return section('Requests to look at', [
		groups.length === 0 && quiet('None. No request needed a backup or went without an answer.'),
		list([
			...groups,
			...(failures.length > 0 ? [folded('The newest failed calls', list(failures))] : []),
		]),
	]);
}
