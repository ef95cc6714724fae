import { DEFAULT_PERIOD_HOURS } from '../fields';
import { circuitLines } from '../report/circuits';
import { renderPage } from '../report/page';
import { summarise, type ChainStatus } from '../report/summary';
import type { Inspection, Subject } from './inspection';

const INCOMPLETE =
	'The memory store has dropped the oldest requests of this period. Use Postgres for whole figures.';

async function readStatus({ settings, router, field }: Subject) {
	const chain = settings.policy.chainName;
	const hours = field('periodHours').number({ min: 0.0001, max: 87_600 }) ?? DEFAULT_PERIOD_HOURS;
	const session = (await router.storage(settings)).open('inspection');
	const snapshot = await session.store.readChain(chain);
	const stats = await session.store.stats(chain, hours * 3_600_000);
	const rows = settings.rows.map(router.rowFor);
	const status: ChainStatus = {
		chain,
		period_hours: hours,
		circuits: await circuitLines(rows, snapshot),
		...summarise(stats),
		warnings: [...session.warnings(), ...(stats.complete ? [] : [INCOMPLETE])],
	};
	return { status, stats };
}

export const status: Inspection = async (subject) => [(await readStatus(subject)).status];

export const report: Inspection = async (subject) => {
	const { status, stats } = await readStatus(subject);
	return [{ ...status, html: renderPage(status, stats) }];
};
