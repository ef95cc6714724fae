import type { Usage } from '../../../shared/engine/result';
import { cost, counted, latency, percent, whole } from '../format';
import type { Report, Status } from '../status';
import { markup, type Content, type Html } from './html';
import { chainLink, folded, link, list, quiet, section, table } from './parts';

const CALLERS_IN_VIEW = 12;

function figures({
	usage,
	beyond_primary,
	primary_hit_rate,
	latency_ms,
	first_token_ms,
}: Status): Html {
	const shown = {
		'In all': cost(usage),
		'On backups': cost(beyond_primary.failover.usage),
		'On repairs': cost(beyond_primary.repair.usage),
		'By the primary': percent(primary_hit_rate),
		'Usual wait (p50)': latency(latency_ms.p50),
		'Long wait (p95)': latency(latency_ms.p95),
		'First token (p50)': latency(first_token_ms.p50),
	};
	return markup`<dl class="figures">${Object.entries(shown).map(([name, value]) => markup`<div><dt class="quiet">${name}</dt><dd>${value}</dd></div>`)}</dl>`;
}

const spendTable = <Line extends { requests: number; usage: Usage }>(
	heading: string,
	lines: Line[],
	nameOf: (line: Line) => Content,
): Html =>
	table(
		[heading, 'Requests', 'Tokens', 'Cost'],
		lines
			.toSorted((a, b) => (b.usage.cost_usd ?? 0) - (a.usage.cost_usd ?? 0))
			.map((line) => [
				nameOf(line),
				whole(line.requests),
				whole(line.usage.input_tokens + line.usage.output_tokens),
				cost(line.usage),
			]),
	);

const rowTable = ({ providers }: Status): Html =>
	table(
		['Row', 'Served', 'Calls', 'Failed', 'First token', 'Tokens in', 'Tokens out', 'Cost'],
		providers.map(({ provider, share, calls, failures, first_token_ms, usage }) => [
			provider,
			percent(share),
			whole(calls),
			whole(Object.values(failures).reduce((sum, count) => sum + count, 0)),
			latency(first_token_ms.p50),
			...[usage.input_tokens, usage.output_tokens].map(whole),
			cost(usage),
		]),
	);

export function whatItCost(report: Report): Html {
	const { status } = report;
	const { callers, usage } = status;
	const chains = status.chains.filter(({ requests }) => requests > 0);
	const hasCallers = callers.some(({ caller }) => caller);
	const byCaller = spendTable('Caller', callers, ({ caller }) =>
		caller ? link(report, { caller }, caller) : '(no caller)',
	);
	const byChain = spendTable('Chain', chains, ({ chain }) => chainLink(report, chain));
	const unpriced = `The costs leave out ${counted(usage.unpriced_calls, 'call')} with no known price. Set the prices in Row Options.`;
	return section('What it cost', [
		figures(status),
		usage.unpriced_calls > 0 && quiet(unpriced),
		list([
			...(hasCallers ? [folded('By caller', byCaller, callers.length <= CALLERS_IN_VIEW)] : []),
			...(chains.length > 1 ? [folded('By chain', byChain)] : []),
			folded('By row', rowTable(status), !hasCallers),
		]),
	]);
}
