import { FAILURES, type FailReason } from '../../shared/chat/failures';
import type { Stats } from '../../shared/stores/stats';
import type { CircuitLine } from './circuits';
import { cost, duration, percent, utc, whole } from './format';
import { markup, type Html } from './html';
import { STYLE } from './style';
import type { ChainStatus } from './summary';
import { beyondPrimaryTable, callerTable, chainTable, rowTable } from './tables';
import { timeline } from './timeline';

const STATES = {
	closed: 'Closed: in use',
	half_open: 'Half open: on trial',
	open: 'Open: skipped',
};

const OPENED_BY = {
	consecutive: 'Opened by failures in a row.',
	failure_rate: 'Opened by a high share of failures.',
	slow: 'Opened by being far slower than usual.',
	rate_limit: 'Waiting out a rate limit.',
};

/** Another release on the same database may have logged a reason that this one does not know. */
const meaningOf = (reason: string): string => FAILURES[reason as FailReason]?.meaning ?? '';

const section = (title: string, body: Html) => markup`<section><h2>${title}</h2>${body}</section>`;
const lines = (items: Html[]) =>
	markup`<ul class="lines">${items.map((item) => markup`<li>${item}</li>`)}</ul>`;

function figures(status: ChainStatus): Html {
	const { requests, primary_hit_rate, stale, degraded, latency_ms, first_token_ms, usage } = status;
	const shown = [
		['Requests', whole(requests)],
		['By the primary', percent(primary_hit_rate)],
		['Stale / degraded', `${whole(stale)} / ${whole(degraded)}`],
		['Latency p50', duration(latency_ms.p50)],
		['Latency p95', duration(latency_ms.p95)],
		['First token p50', duration(first_token_ms.p50)],
		['First token p95', duration(first_token_ms.p95)],
		['Cost', cost(usage)],
	];
	return markup`<dl class="figures">${shown.map(([name, value]) => markup`<div><dt>${name}</dt><dd>${value}</dd></div>`)}</dl>`;
}

function circuit(line: CircuitLine, { chain }: ChainStatus, isKnown: boolean): Html {
	const { provider, model, state, retry_at, last_cause, opened_by, configured } = line;
	const doubt = !isKnown ? 'Not known here' : !configured && 'No credential here';
	const unsure = state === 'closed' && doubt;
	const notes = [
		opened_by && OPENED_BY[opened_by],
		last_cause && `Last failure: ${meaningOf(last_cause)}.`,
		retry_at && `Next try at ${utc(retry_at)}.`,
	];
	return markup`
		<p class="spread">
			<span><b>${chain === null && `${line.chain}: `}${provider}</b> <span class="quiet">${model}</span></span>
			<span class="state ${unsure ? 'quiet' : state}">${unsure || STATES[state]}</span>
		</p>
		<p class="quiet">${notes.filter(Boolean).join(' ')}</p>`;
}

function spending(status: ChainStatus): Html {
	const { unpriced_calls: unpriced } = status.usage;
	const note = `Calls with no known price, which the costs leave out: ${whole(unpriced)}. Set their rows' prices in Row Options.`;
	return markup`${rowTable(status)}${unpriced > 0 && markup`<p class="quiet">${note}</p>`}`;
}

function causes({ failures }: ChainStatus): Html {
	const counts = Object.entries(failures);
	if (counts.length === 0) return markup`<p class="quiet">No call failed.</p>`;
	const most = Math.max(...Object.values(failures));
	return lines(
		counts.map(
			([reason, count]) => markup`
				<p class="spread"><span><b>${reason}</b> <span class="quiet">${meaningOf(reason)}</span></span>${whole(count)}</p>
				<i class="meter" style="width:${((count / most) * 100).toFixed(1)}%"></i>`,
		),
	);
}

const recentFailures = ({ recent_failures }: ChainStatus): Html =>
	lines(
		recent_failures.map(
			({ at, provider, http_status, fail_reason, message }) => markup`
				<p class="spread">
					<span><b>${provider}</b> ${fail_reason}${http_status !== null && `, HTTP ${http_status}`}</span>
					<span class="quiet">${utc(at)}</span>
				</p>
				<p class="quiet">${message ?? meaningOf(fail_reason)}</p>`,
		),
	);

/** The period that was asked for, or the part of it that the log covers. */
function periodOf({ period_hours: hours, covered_from }: ChainStatus, { now }: Stats): string {
	if (Date.parse(covered_from) > now - hours * 3_600_000)
		return `the time since ${utc(covered_from)}`;
	return hours === 1 ? 'the last hour' : `the last ${hours} hours`;
}

/** One page that needs nothing else. `isKnown` says whether the store could speak for the chain. */
export function renderPage(status: ChainStatus, stats: Stats, isKnown: boolean): string {
	const { period_hours, circuits, providers, callers, recent_failures, warnings } = status;
	const chain = status.chain ?? 'All chains';
	const period = periodOf(status, stats);
	const rowNames = [...new Set([...circuits, ...providers].map(({ provider }) => provider))];
	const circuitSection = section(
		'Circuits',
		circuits.length > 0
			? lines(circuits.map((line) => circuit(line, status, isKnown)))
			: markup`<p class="quiet">None is open.</p>`,
	);

	const body =
		status.requests === 0
			? [markup`<h2>No requests in ${period}${!isKnown && ' are known here'}</h2>`, circuitSection]
			: [
					figures(status),
					circuitSection,
					section('Who served', timeline(stats, rowNames, period_hours * 3_600_000)),
					status.chain === null && section('Chains', chainTable(status)),
					section('Calls, tokens and cost', spending(status)),
					section('Beyond the primary', beyondPrimaryTable(status)),
					callers.some(({ caller }) => caller) && section('Callers', callerTable(status)),
					section('Failures by cause', causes(status)),
					recent_failures.length > 0 && section('Recent failures', recentFailures(status)),
				];

	return markup`<!doctype html>
<html lang="en">
<head>
	<meta charset="utf-8">
	<meta name="viewport" content="width=device-width, initial-scale=1">
	<meta http-equiv="Content-Security-Policy" content="default-src 'none'; style-src 'unsafe-inline'">
	<title>${chain}: LLM chain report</title>
	<style>${STYLE}</style>
</head>
<body>
<main>
	<header><h1>${chain}</h1><p class="quiet">LLM chain report for ${period}, up to ${utc(stats.now)}</p></header>
	${warnings.map((warning) => markup`<p class="warning">${warning}</p>`)}
	${body}
</main>
</body>
</html>
`.markup;
}
