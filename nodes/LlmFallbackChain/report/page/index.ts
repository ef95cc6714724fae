import { dayAndTime, HOUR_MS, monthName } from '../format';
import type { Report } from '../status';
import { monthOf } from '../view';
import { whatItCost } from './costs';
import { markup, type Html } from './html';
import { whatHappened } from './incidents';
import { chainsNow, verdict } from './now';
import { link, nameOf, quiet, section } from './parts';
import { troubledRequests } from './requests';
import { STYLE } from './style';

const POLICY = "default-src 'none'; style-src 'unsafe-inline'; base-uri 'none'; form-action 'none'";

/** The period that was asked for, or the part of it that the log covers. */
function periodInWords({ status, view: { month }, from }: Report): string {
	const { period_hours: hours, covered_from, covered_to } = status;
	if (covered_from > covered_to) return 'a period that the log does not cover';
	if (Date.parse(covered_from) > from + 1) {
		return `${month ? monthName(month) : 'the time'} since ${dayAndTime(covered_from)}`;
	}
	if (month) return monthName(month);
	if (hours > 24 && hours % 24 === 0) return `the last ${hours / 24} days`;
	return hours === 1 ? 'the last hour' : `the last ${hours} hours`;
}

function navigation(report: Report): Html {
	const { month, filter, period } = report.view;
	const hours = month ? undefined : period.lengthMs / HOUR_MS;
	const months = [0, -1].map((offset) => monthOf(report.stats.now, offset));
	const choice = (period: string, text: string, isShown: boolean) =>
		isShown ? markup`<b aria-current="page">${text}</b>` : link(report, { period }, text);
	return markup`<nav>${[
		choice('day', 'Day', hours === 24),
		choice('week', 'Week', hours === 168),
		months.map((one) => choice(one, monthName(one), one === month)),
		filter?.chain && link(report, { chain: undefined }, 'All chains'),
		filter?.caller && link(report, { caller: undefined }, 'All callers'),
	]}</nav>`;
}

/** One page that needs no script and no other request. */
export function renderPage(report: Report): string {
	const { status, view, alarms, stats, isStoreDown } = report;
	const chain = view.chain ? nameOf(report, view.chain) : 'All chains';
	const title = status.caller ? `${chain}, caller ${status.caller}` : chain;
	const period = periodInWords(report);
	const noRequests = `No requests${isStoreDown ? ' are known' : ''} in ${period}.`;
	const past =
		status.requests > 0
			? [whatHappened(report), troubledRequests(report), whatItCost(report)]
			: section('What happened', quiet(noRequests));

	return markup`<!doctype html>
<html lang="en">
<head>
	<meta charset="utf-8">
	<meta name="viewport" content="width=device-width, initial-scale=1">
	<meta http-equiv="Content-Security-Policy" content="${POLICY}">
	<title>${title}: LLM chain report</title>
	<style>${STYLE}</style>
</head>
<body>
<main>
	<header class="spread">
		<div><h1>${title}</h1>${quiet(`LLM chain report for ${period}`)}</div>
		${view.filter && navigation(report)}
	</header>
	${alarms.map((alarm) => markup`<p class="alarm">${alarm}</p>`)}
	${verdict(report)}
	${chainsNow(report)}
	${past}
	<footer>
		${status.warnings.filter((warning) => !alarms.includes(warning)).map(quiet)}
		${quiet(`Made on ${dayAndTime(stats.now)}. All times are UTC.`)}
	</footer>
</main>
</body>
</html>
`.markup;
}
