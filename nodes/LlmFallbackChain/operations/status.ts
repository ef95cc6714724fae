import { ALL_CHAINS } from '../../shared/engine/cells';
import { deletionsIn } from '../../shared/stores/sweeper';
import { DEFAULT_PERIOD_HOURS } from '../fields';
import { circuitLines, type CircuitLine } from '../report/circuits';
import { coverageOf } from '../report/coverage';
import { renderPage } from '../report/page';
import { summarise, type ChainStatus } from '../report/summary';
import type { Inspection, Subject } from './inspection';
import { unknownChain } from './unknownChain';

const HOUR_MS = 3_600_000;

const otherKey = ({ provider }: CircuitLine): string =>
	`The circuit of ${provider} was opened under another key or address than this node's. If that key has been replaced since, the circuit no longer applies.`;

async function readStatus({ settings, router, field }: Subject) {
	const { chainName } = settings.policy;
	const hours = field('periodHours').number({ min: 0.0001, max: 87_600 }) ?? DEFAULT_PERIOD_HOURS;
	const isAll = field('allChains').boolean() ?? false;
	const session = (await router.storage(settings)).open('inspection');
	const known = await session.store.chains();
	const stats = await session.store.stats(isAll ? undefined : chainName, {
		lengthMs: hours * HOUR_MS,
	});
	const deletions = deletionsIn((await session.store.read(ALL_CHAINS)).cells).filter(
		({ chain }) => isAll || chain === chainName,
	);
	const coverage = coverageOf(
		stats,
		deletions,
		stats.now - hours * HOUR_MS,
		session.problem ? undefined : settings.store,
	);

	const circuits: CircuitLine[] = [];
	for (const chain of isAll ? known : [chainName]) {
		const view = {
			...(await session.store.read(chain)),
			chain,
			calls: stats.calls.filter((call) => call.chain === chain),
			from: stats.now - hours * HOUR_MS,
		};
		circuits.push(...(await circuitLines(isAll ? [] : settings.rows.map(router.rowFor), view)));
	}

	const isKnown = isAll || known.includes(chainName);
	const status: ChainStatus = {
		chain: isAll ? null : chainName,
		period_hours: hours,
		covered_from: new Date(coverage.from).toISOString(),
		circuits,
		...summarise(stats),
		warnings: [
			...session.warnings(),
			...(isKnown || session.problem ? [] : [unknownChain(settings, known)]),
			...coverage.warnings,
			...circuits.filter((line) => line.other_key).map(otherKey),
		],
	};
	return { item: status, page: () => renderPage(status, stats, isKnown && !session.problem) };
}

export const status: Inspection = async (subject) => [(await readStatus(subject)).item];

export const report: Inspection = async (subject) => {
	const { item, page } = await readStatus(subject);
	return [{ ...item, html: page() }];
};
