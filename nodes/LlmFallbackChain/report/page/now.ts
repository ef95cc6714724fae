import { TROUBLES } from '../../../shared/engine/outcome';
import { meaningOf } from '../../../shared/health/health';
import type { BudgetLine } from '../budgets';
import type { ChainState, RowLine, RowState } from '../chains';
import { ago, counted, whole } from '../format';
import type { Report, Status } from '../status';
import { budgetName } from './costs';
import { markup, type Html } from './html';
import { badge, chainLink, dotted, entry, folded, list, section, type Tone } from './parts';
import { OUTCOMES } from './requests';

const CHAINS_SHOWN = 6;
const BUDGETS_NAMED = 3;

type Chain = Status['chains'][number];

const CHAINS: Record<ChainState, [Tone, label: string, ofOne?: string, ofMany?: string]> = {
	down: ['bad', 'Down', 'is down', 'are down'],
	needs_action: ['bad', 'Needs action', 'needs action', 'need action'],
	failing: ['warn', 'A row is failing', 'has a failing row', 'have a failing row'],
	over_budget: ['warn', 'Budget spent', 'has spent a budget', 'have spent a budget'],
	ok: ['good', 'Working'],
	idle: ['quiet', 'No recent requests'],
};

const ROWS: Record<RowState, [Tone, label: string]> = {
	needs_action: ['bad', 'Needs action'],
	failing: ['warn', 'Failing'],
	failed_once: ['warn', 'Failed when last tried'],
	ok: ['good', 'Working'],
	never_tried: ['quiet', 'Never tried'],
};

const isWrong = ({ state }: Chain): boolean => state !== 'ok' && state !== 'idle';

function doubts(chains: Chain[]): string {
	const rows = chains.filter(({ state }) => state !== 'idle').flatMap((chain) => chain.rows);
	const untried = rows.filter(({ state }) => state === 'never_tried').length;
	if (untried === 0) return '';
	return `${counted(untried, 'row')} ${untried === 1 ? 'has' : 'have'} never been tried, so nobody knows whether ${untried === 1 ? 'it works' : 'they work'}.`;
}

function findings({ status: { chains }, isStoreDown }: Report): [Tone, ...string[]] {
	if (isStoreDown) return ['bad', 'The store cannot be read, so this page is incomplete'];
	if (chains.every(({ state }) => state === 'idle'))
		return ['quiet', 'No chain has had a request lately'];
	const wrong = Object.entries(CHAINS).flatMap(([state, [, , ofOne, ofMany]]) => {
		const [first, ...others] = chains.filter((chain) => chain.state === state);
		if (!first || !ofOne) return [];
		return others.length > 0 ? `${others.length + 1} chains ${ofMany}` : `${first.name} ${ofOne}`;
	});
	const [tone] = CHAINS[chains[0]?.state ?? 'ok'];
	return wrong.length > 0 ? [tone, ...wrong] : [tone, 'Nothing is wrong now'];
}

/** The answer in one line, for a reader who reads no further. */
export function verdict(report: Report): Html {
	const [tone, headline, ...others] = findings(report);
	const more = [...others.map((finding) => `${finding}.`), doubts(report.status.chains)].join(' ');
	return markup`<div class="verdict ${tone}"><h2>${headline}</h2><p>${more}</p></div>`;
}

function rowLine(row: RowLine, now: number): Html {
	const { provider, model, state, cause, last_answered_at: answered, last_failed_at: failed } = row;
	const { last_rehearsal: rehearsal } = row;
	const notes = [
		cause && `${failed ? `Failed ${ago(failed, now)}` : 'Not called'}: ${meaningOf(cause)}`,
		answered ? `Last answered ${ago(answered, now)}` : cause && 'No answer so far',
		rehearsal &&
			`Rehearsal ${rehearsal.outcome} ${ago(rehearsal.at, now)}${rehearsal.cause && rehearsal.cause !== cause ? `: ${meaningOf(rehearsal.cause)}` : ''}`,
	];
	const name = markup`<b>${provider}</b> <span class="quiet">${model}</span>`;
	return entry(name, badge(...ROWS[state]), dotted(notes));
}

/** What is wrong with a chain, or else how its period went. */
function summaryOf(chain: Chain, budgets: BudgetLine[]): string[] {
	const faults = chain.rows.flatMap(({ provider, state, cause }) =>
		cause && state !== 'failed_once' ? `${provider}: ${meaningOf(cause)}` : [],
	);
	const spent = budgets.filter((budget) => budget.chain === chain.chain && budget.is_spent);
	if (faults.length + spent.length > 0)
		return [...faults, ...spent.slice(0, BUDGETS_NAMED).map(budgetName)];
	const troubles = TROUBLES.filter((outcome) => chain[outcome] > 0);
	return [
		counted(chain.requests, 'request'),
		...troubles.map((outcome) => `${whole(chain[outcome])} ${OUTCOMES[outcome].label}`),
	];
}

export function chainsNow(report: Report): Html | false {
	const { status, stats } = report;
	const rowsOf = ({ rows }: Chain) =>
		rows.length > 0
			? list(rows.map((row) => rowLine(row, stats.now)))
			: markup`<p class="quiet">Its name and rows will show after its next request.</p>`;
	const [only, ...others] = status.chains;
	if (!only) return false;
	if (others.length === 0 && report.view.chain) return section('Rows', rowsOf(only));

	const lines = status.chains.map((chain) => {
		const [tone, label] = CHAINS[chain.state];
		const name = markup`<b>${chainLink(report, chain.chain)}</b>`;
		const title = entry(name, badge(tone, label), dotted(summaryOf(chain, status.budgets)));
		return folded(title, rowsOf(chain), others.length === 0);
	});
	const shown = Math.max(
		CHAINS_SHOWN,
		Math.min(status.chains.filter(isWrong).length, 2 * CHAINS_SHOWN),
	);
	return section('Chains', list(lines, shown));
}
