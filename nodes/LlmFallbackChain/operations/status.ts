import { DEFAULT_PERIOD_HOURS } from '../fields';
import { circuitLines } from '../report/circuits';
import { summarise } from '../report/summary';
import type { Inspection, Subject } from './inspection';

const INCOMPLETE =
	'The memory store has dropped the oldest requests of this period. Use Postgres for whole figures.';

export async function readStatus({ settings, wiring, field }: Subject) {
	const chain = settings.policy.chainName;
	const hours = field('periodHours').number({ min: 0.0001, max: 87_600 }) ?? DEFAULT_PERIOD_HOURS;
	const session = (await wiring.storage(settings)).open('inspection');
	const snapshot = await session.store.read(chain);
	const stats = await session.store.stats(chain, hours * 3_600_000);
	const rows = settings.rows.map((row) => wiring.access.row(row));
	const status = {
		chain,
		period_hours: hours,
		circuits: await circuitLines(rows, snapshot),
		...summarise(stats),
		warnings: [...session.warnings(), ...(stats.complete ? [] : [INCOMPLETE])],
	};
	return { status, stats };
}

export type ChainStatus = Awaited<ReturnType<typeof readStatus>>['status'];

export const status: Inspection = async (subject) => [(await readStatus(subject)).status];
