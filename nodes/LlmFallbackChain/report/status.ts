import { setImmediate as nextPass } from 'node:timers/promises';
import { ALL_CHAINS } from '../../shared/engine/cells';
import { TROUBLES } from '../../shared/engine/outcome';
import { readHistories } from '../../shared/health/incidents';
import { nodesIn } from '../../shared/health/record';
import type { Row } from '../../shared/chat/model';
import type { Store } from '../../shared/engine/store';
import { deletionsIn } from '../../shared/stores/fallback/sweeper';
import type { Subject } from '../operations/inspection';
import { unknownChain } from '../operations/unknownChain';
import { budgetsOf, shareSpent } from './budgets';
import { CHAIN_STATES, presentOf } from './chains';
import { circuitLines, type CircuitLine } from './circuits';
import { coverageOf } from './coverage';
import { HOUR_MS, iso } from './format';
import { incidentsOf } from './incidents';
import type { Log } from './stored';
import { figuresOfChain, summarise } from './summary';
import { readView } from './view';

const otherKey = ({ provider }: CircuitLine): string =>
	`The circuit of ${provider} was opened under another key or address than this node's. If that key has been replaced since, the circuit no longer applies.`;

async function readChain(store: Store, chain: string, ownRows: Row[], log: Log) {
	// The embedded store never waits, and there may be hundreds of chains.
	await nextPass();
	const snapshot = await store.read(chain);
	const stored = { ...log, ...snapshot, chain, nodes: nodesIn(snapshot.cells) };
	const circuits = await circuitLines(ownRows, stored);
	const budgets = await budgetsOf(store, stored);
	const line = { ...presentOf(stored, circuits, budgets), ...figuresOfChain(stored) };
	return { ...stored, circuits, budgets, line };
}

type Chain = Awaited<ReturnType<typeof readChain>>;

const worstFirst = (a: Chain['line'], b: Chain['line']): number =>
	CHAIN_STATES.indexOf(a.state) - CHAIN_STATES.indexOf(b.state) ||
	TROUBLES.map((outcome) => b[outcome] - a[outcome]).find(Boolean) ||
	b.requests - a.requests ||
	a.name.localeCompare(b.name);

/**
 * The item of `status`, and what the page needs beside it. With `orAll`, a node whose workflow has
 * no chain covers every chain.
 */
export async function readStatus(subject: Subject, { orAll = false } = {}) {
	const { settings, router, field, workflowId, linkTo } = subject;
	const session = (await router.storage(settings)).open('inspection');
	const { store } = session;
	const known = await store.chains();
	const shared = await store.read(ALL_CHAINS);
	const { chainName } = settings.policy;
	const hasNoChain = orAll && chainName === workflowId && !known.includes(chainName);
	const view = readView(field, hasNoChain ? undefined : chainName, shared.now);

	const { lengthMs, endsAt, caller } = view.period;
	const stats = await store.stats(view.chain, view.period);
	const to = endsAt ?? stats.now;
	const log = { stats, from: to - lengthMs, to, caller };
	const used = new Set(stats.requests.map(({ chain }) => chain));
	const names = view.chain ? [view.chain] : known.filter((chain) => !caller || used.has(chain));
	const ownRows = view.chain === chainName ? settings.rows.map(router.rowFor) : [];
	const stored: Chain[] = [];
	for (const chain of names) stored.push(await readChain(store, chain, ownRows, log));

	const incidents = incidentsOf(stored, await readHistories(store), log);
	const deletions = deletionsIn(shared.cells).filter(({ chain }) => names.includes(chain));
	const coverage = coverageOf(log, deletions, session.problem ? undefined : settings.store);
	const circuits = stored.flatMap((one) => one.circuits);
	const isUnknown = view.chain !== undefined && !known.includes(view.chain) && !session.problem;
	const alarms = [
		...session.warnings(),
		...view.warnings,
		...(isUnknown ? [unknownChain(settings, known, view.chain)] : []),
	];

	const status = {
		chain: view.chain ?? null,
		caller: caller ?? null,
		period_hours: lengthMs / HOUR_MS,
		covered_from: iso(coverage.from),
		covered_to: iso(Math.min(to, stats.now)),
		chains: isUnknown ? [] : stored.map(({ line }) => line).sort(worstFirst),
		...incidents,
		budgets: stored.flatMap((one) => one.budgets).sort((a, b) => shareSpent(b) - shareSpent(a)),
		circuits,
		...summarise(stats, linkTo),
		warnings: [
			...alarms,
			...coverage.warnings,
			...circuits.filter((line) => line.other_key).map(otherKey),
		],
	};
	return { ...log, status, view, alarms, isStoreDown: session.problem !== undefined };
}

export type Report = Awaited<ReturnType<typeof readStatus>>;
export type Status = Report['status'];
