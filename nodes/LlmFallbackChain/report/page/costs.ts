import { dollars } from '../../../shared/base/text';
import { PERIOD_WORDS } from '../../../shared/engine/budgets/periods';
import type { Usage } from '../../../shared/engine/result';
import { shareSpent, type BudgetLine } from '../budgets';
import { cost, counted, latency, percent, whole } from '../format';
import type { Report, Status } from '../status';
import { markup, type Content, type Html } from './html';
import {
	badge,
	chainLink,
	dotted,
	entry,
	folded,
	link,
	list,
	quiet,
	section,
	table,
} from './parts';

const CALLERS_IN_VIEW = 12;
const BUDGETS_SHOWN = 5;

export const budgetName = ({ of, name, period }: BudgetLine): string =>
	`${PERIOD_WORDS[period].label} budget of ${of === 'chain' ? 'the chain' : `the ${of} ${name}`}`;

function budgetLine(report: Report, budget: BudgetLine): Html {
	const { chain, period, spent_usd, budget_usd, is_spent } = budget;
	const amounts = `${dollars(spent_usd)} of ${dollars(budget_usd)} ${period === 'day' ? 'today' : 'this month'}`;
	const name = dotted([!report.view.chain && chainLink(report, chain), budgetName(budget)]);
	return markup`${entry(name, is_spent ? badge('warn', `Spent: ${amounts}`) : amounts)}
		<span class="meter"><i class="${is_spent ? 'over_budget' : 'answered'}" style="width:${(100 * shareSpent(budget)).toFixed(1)}%"></i></span>`;
}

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
	const budgets = status.budgets.map((budget) => budgetLine(report, budget));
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
			...(budgets.length > 0 ? [folded('Budgets', list(budgets, BUDGETS_SHOWN), true)] : []),
			...(hasCallers ? [folded('By caller', byCaller, callers.length <= CALLERS_IN_VIEW)] : []),
			...(chains.length > 1 ? [folded('By chain', byChain)] : []),
			folded('By row', rowTable(status), !hasCallers),
		]),
	]);
}
