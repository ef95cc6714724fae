import { FAILURES, type FailReason } from '../../shared/engine/failures';
import type { Stats } from '../../shared/stores/storage';
import type { CircuitLine } from './circuits';
import { dollars, duration, percent, utc, whole } from './format';
import { markup, type Html } from './html';
import { STYLE } from './style';
import type { ChainStatus } from './summary';
import { timeline } from './timeline';

const STATES = {
	closed: 'Closed: in use',
	half_open: 'Half open: on trial',
	open: 'Open: skipped',
};

/** Another release on the same database may have logged a reason that this one does not know. */
const meaningOf = (reason: string): string => FAILURES[reason as FailReason]?.meaning ?? '';

const section = (title: string, body: Html) => markup`<section><h2>${title}</h2>${body}</section>`;
const lines = (items: Html[]) =>
	markup`<ul class="lines">${items.map((item) => markup`<li>${item}</li>`)}</ul>`;

function figures(status: ChainStatus): Html {
	const { requests, primary_hit_rate, stale, degraded, latency_ms, usage } = status;
	const shown = [
		['Requests', whole(requests)],
		['By the primary', percent(primary_hit_rate)],
		['Stale / degraded', `${whole(stale)} / ${whole(degraded)}`],
		['Latency p50', duration(latency_ms.p50)],
		['Latency p95', duration(latency_ms.p95)],
		['Cost', dollars(usage.cost_usd)],
	];
	return markup`<dl class="figures">${shown.map(([name, value]) => markup`<div><dt>${name}</dt><dd>${value}</dd></div>`)}</dl>`;
}

function circuit({ provider, model, state, retry_at, last_cause, configured }: CircuitLine): Html {
	const isUnused = !configured && state === 'closed';
	const notes = [
		last_cause && `Last failure: ${meaningOf(last_cause)}.`,
		retry_at && `Next try at ${utc(retry_at)}.`,
	];
	return markup`
		<p class="spread">
			<span><b>${provider}</b> <span class="quiet">${model}</span></span>
			<span class="state ${isUnused ? 'quiet' : state}">${isUnused ? 'No credential here' : STATES[state]}</span>
		</p>
		<p class="quiet">${notes.filter(Boolean).join(' ')}</p>`;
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

function spending({ providers }: ChainStatus): Html {
	const headings = ['Row', 'Served', 'Calls', 'Failed', 'Tokens in', 'Tokens out', 'Cost'];
	const rows = providers.map(({ provider, share, calls, answered, usage }) => [
		provider,
		percent(share),
		...[calls, calls - answered, usage.input_tokens, usage.output_tokens].map(whole),
		dollars(usage.cost_usd),
	]);
	return markup`
		<div class="wide"><table>
			<tr>${headings.map((heading) => markup`<th>${heading}</th>`)}</tr>
			${rows.map((cells) => markup`<tr>${cells.map((cell) => markup`<td>${cell}</td>`)}</tr>`)}
		</table></div>`;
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

/** One page that needs nothing else: no script, no font, no request. */
export function renderPage(status: ChainStatus, stats: Stats): string {
	const { chain, period_hours, circuits, providers, warnings } = status;
	const period = period_hours === 1 ? 'the last hour' : `the last ${period_hours} hours`;
	const rowNames = [...new Set([...circuits, ...providers].map(({ provider }) => provider))];
	const circuitSection = section('Circuits', lines(circuits.map(circuit)));
	const body =
		status.requests === 0
			? [
					section(
						`No requests in ${period}`,
						markup`<p class="quiet">If there were some, give this node the Chain Name and Store of the node that answered them.</p>`,
					),
					circuitSection,
				]
			: [
					figures(status),
					circuitSection,
					section('Who served', timeline(stats, rowNames, period_hours * 3_600_000)),
					section('Calls, tokens and cost', spending(status)),
					section('Failures by cause', causes(status)),
					status.recent_failures.length > 0 && section('Recent failures', recentFailures(status)),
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
