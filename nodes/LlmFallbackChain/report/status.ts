import { setImmediate as nextPass } from 'node:timers/promises';
import { ALL_CHAINS } from '../../shared/engine/cells';
import { TROUBLES } from '../../shared/engine/outcome';
import { readHistories } from '../../shared/health/incidents';
import { nodesIn } from '../../shared/health/record';
import type { Row } from '../../shared/chat/model';
import { BUCKETS, type Stats } from '../../shared/stores/stats';
import type { Session } from '../../shared/stores/storage';
import { deletionsIn } from '../../shared/stores/fallback/sweeper';
import type { Subject } from '../operations/inspection';
import { unknownChain } from '../operations/unknownChain';
import { budgetsOf, shareSpent } from './budgets';
import { CHAIN_STATES, presentOf, type StoredChain } from './chains';
import { circuitLines, type CircuitLine } from './circuits';
import { coverageOf } from './coverage';
import { HOUR_MS, iso } from './format';
import { incidentsOf } from './incidents';
import { figuresOfChain, summarise } from './summary';
import { readView } from './view';

const otherKey = ({ provider }: CircuitLine): string =>
	`The circuit of ${provider} was opened under another key or address than this node's. If that key has been replaced since, the circuit no longer applies.`;

interface Log {
	stats: Stats;
	from: number;
	to: number;
	caller?: string;
}

/** An earlier release logged requests, but kept no incidents. This is when a chain's were first kept, if that shows. */
function incidentsKeptFrom({ chain, nodes, now }: StoredChain, { stats, from, to }: Log): number {
	const firstAt = Math.min(now, ...nodes.map(({ firstRequestAt }) => firstRequestAt));
	const endOf = (bucket: number) => from + ((bucket + 1) * (to - from)) / BUCKETS;
	const hasEarlier = stats.requests.some(
		(line) => line.chain === chain && (nodes.length === 0 || endOf(line.bucket) < firstAt),
	);
	return hasEarlier ? firstAt : from;
}

async function readChain({ store }: Session, chain: string, ownRows: Row[], log: Log) {
	// The embedded store never waits, and there may be hundreds of chains.
	await nextPass();
	const snapshot = await store.read(chain);
	const nodes = nodesIn(snapshot.cells);
	const answers = [
		...log.stats.calls.filter((call) => call.chain === chain && call.reason === null),
		...nodes
			.flatMap(({ rows }) => rows)
			.map(({ name, answeredAt = 0 }) => ({ provider: name, lastAt: answeredAt })),
	];
	const circuits = await circuitLines(ownRows, { ...snapshot, chain, answers, from: log.from });
	const budgets = await budgetsOf(store, chain, log.stats, log.caller);
	const stored = { ...snapshot, chain, nodes, circuits, budgets };
	const line = { ...presentOf(stored), ...figuresOfChain(log.stats, chain) };
	return { ...stored, line, keptFrom: incidentsKeptFrom(stored, log) };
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
	const known = await session.store.chains();
	const shared = await session.store.read(ALL_CHAINS);
	const { chainName } = settings.policy;
	const hasNoChain = orAll && chainName === workflowId && !known.includes(chainName);
	const view = readView(field, hasNoChain ? undefined : chainName, shared.now);

	const { lengthMs, endsAt, caller } = view.period;
	const stats = await session.store.stats(view.chain, view.period);
	const to = endsAt ?? stats.now;
	const log = { stats, from: to - lengthMs, to, caller };
	const used = new Set(stats.requests.map(({ chain }) => chain));
	const names = view.chain ? [view.chain] : known.filter((chain) => !caller || used.has(chain));
	const ownRows = view.chain === chainName ? settings.rows.map(router.rowFor) : [];
	const stored: Chain[] = [];
	for (const chain of names) stored.push(await readChain(session, chain, ownRows, log));

	const incidents = incidentsOf(stored, await readHistories(session.store), log);
	const deletions = deletionsIn(shared.cells).filter(({ chain }) => names.includes(chain));
	const coverage = coverageOf(
		stats,
		deletions,
		log.from,
		session.problem ? undefined : settings.store,
	);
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
		incidents: incidents.lines,
		incidents_from: iso(Math.max(incidents.wholeFrom, ...stored.map((one) => one.keptFrom))),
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
