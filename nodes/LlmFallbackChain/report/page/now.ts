import { TROUBLES } from '../../../shared/engine/outcome';
import { meaningOf } from '../../../shared/health/health';
import type { ChainState, RowLine, RowState } from '../chains';
import { ago, counted, whole } from '../format';
import type { Report, Status } from '../status';
import { budgetName } from './costs';
import { markup, type Content, type Html } from './html';
import { badge, byCause, chainLink, dotted, entry, folded, list, quiet, section } from './parts';
import type { Tone } from './parts';
import { OUTCOMES } from './requests';

const CHAINS_SHOWN = 7;
const BUDGETS_NAMED = 3;

type Chain = Status['chains'][number];

const CHAINS: Record<ChainState, [Tone, label: string, ofOne?: string, ofMany?: string]> = {
	down: ['bad', 'Down', 'is down', 'are down'],
	needs_action: ['bad', 'Needs action', 'needs action', 'need action'],
	failing: ['warn', 'A row is failing', 'has a failing row', 'have a failing row'],
	over_budget: ['warn', 'Budget spent', 'has spent a budget', 'have spent a budget'],
	failed_last: ['warn', 'Last request failed', 'failed when last used', 'failed when last used'],
	ok: ['good', 'Working'],
	idle: ['quiet', 'No recent requests'],
};

const ROWS: Record<RowState, [Tone, label: string]> = {
	needs_action: ['bad', 'Needs action'],
	failing: ['warn', 'Failing'],
	failed_last: ['warn', 'Failed when last tried'],
	ok: ['good', 'Working'],
	never_tried: ['quiet', 'Never tried'],
};

const untriedIn = ({ rows }: Chain): number =>
	rows.filter(({ state }) => state === 'never_tried').length;

/** What is wrong with a chain. */
function faultsOf({ status, stats }: Report, chain: Chain): string[] {
	const { state, rows, last_request_at: lastAt } = chain;
	const isOld = state === 'failed_last';
	const failing = rows.flatMap(({ cause, ...row }) =>
		cause && (isOld || row.state !== 'failed_last') ? { ...row, cause } : [],
	);
	const spent = status.budgets.filter((budget) => budget.chain === chain.chain && budget.is_spent);
	return [
		...(isOld && lastAt ? [ago(lastAt, stats.now)] : []),
		...byCause(failing),
		...spent.slice(0, BUDGETS_NAMED).map(budgetName),
	];
}

/** A sentence for each way in which chains are unwell, the worst first. */
const findingsOf = (chains: Chain[]): string[] =>
	Object.entries(CHAINS).flatMap(([state, [, , ofOne, ofMany]]) => {
		const [first, ...others] = chains.filter((chain) => chain.state === state);
		if (!first || !ofOne) return [];
		return others.length > 0 ? `${others.length + 1} chains ${ofMany}` : `${first.name} ${ofOne}`;
	});

const banner = (tone: Tone, headline: string, note?: Content): Html =>
	markup`<div class="verdict ${tone}"><h2>${headline}</h2><p>${note}</p></div>`;

/** The answer in one line, for a reader who reads no further. */
export function verdict(report: Report): Html {
	if (report.isStoreDown)
		return banner('bad', 'The store cannot be read, so this page is incomplete');
	const chains = report.status.chains.filter(({ state }) => state !== 'idle');
	const [worst] = chains;
	if (!worst) return banner('quiet', 'No request has come lately');

	const [headline, ...others] = findingsOf(chains);
	const [tone] = CHAINS[worst.state];
	if (headline)
		return banner(tone, headline, dotted(others.length > 0 ? others : faultsOf(report, worst)));
	const untried = chains.reduce((sum, chain) => sum + untriedIn(chain), 0);
	const doubt = `Never tried, and so not known to work: ${counted(untried, 'row')}. The option Rehearse Backups Every (Hours) tries them.`;
	return banner(tone, 'Nothing is wrong now', untried > 0 && doubt);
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
function summaryOf(report: Report, chain: Chain): Content[] {
	const faults = faultsOf(report, chain);
	if (faults.length > 0) return faults;
	return [
		counted(chain.requests, 'request'),
		...TROUBLES.map(
			(outcome) => chain[outcome] > 0 && `${whole(chain[outcome])} ${OUTCOMES[outcome].label}`,
		),
		untriedIn(chain) > 0 && `${counted(untriedIn(chain), 'row')} never tried`,
	];
}

export function chainsNow(report: Report): Html | false {
	const { status, stats } = report;
	const rowsOf = ({ rows }: Chain) =>
		rows.length > 0
			? list(rows.map((row) => rowLine(row, stats.now)))
			: quiet('Its name and rows will show after its next request.');
	const [only, ...others] = status.chains;
	if (!only) return false;
	if (others.length === 0 && report.view.chain) return section('Rows', rowsOf(only));

	const lines = status.chains.map((chain) => {
		const [tone, label] = CHAINS[chain.state];
		const name = markup`<b>${chainLink(report, chain.chain)}</b>`;
		const title = entry(name, badge(tone, label), dotted(summaryOf(report, chain)));
		return folded(title, rowsOf(chain), others.length === 0);
	});
	return section('Chains', list(lines, CHAINS_SHOWN));
}
