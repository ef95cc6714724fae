import { setImmediate as nextPass } from 'node:timers/promises';
import { CIRCUIT } from '../../engine/breaker/circuitCell';
import type { Figures } from '../logEntry';
import type { Period, Stats } from '../stats';
import { Tally } from '../tally';
import type { SqliteFile } from './file';

/** The log is read in pages, between which the process does its other work. */
const PAGE = 500;

/** Steps through the index from one name to the next, so it reads one row of the log for each chain. */
const SELECT_CHAINS = `
	WITH RECURSIVE names (chain) AS (
		SELECT min(chain) FROM requests
		UNION ALL
		SELECT (SELECT min(chain) FROM requests WHERE chain > names.chain) FROM names WHERE chain IS NOT NULL)
	SELECT chain FROM names WHERE chain IS NOT NULL
	UNION SELECT chain FROM cells WHERE key LIKE '${CIRCUIT} %' ORDER BY chain`;

const SELECT_PAGE = `
	SELECT id, at, figures FROM requests WHERE chain = ? AND (at, id) > (?, ?) AND at <= ?
	ORDER BY at, id LIMIT ${PAGE}`;

export const readChains = (file: SqliteFile): Promise<string[]> =>
	file.read((connection) =>
		connection.query<{ chain: string }>(SELECT_CHAINS).map(({ chain }) => chain),
	);

type Line = { id: number; at: number; figures: string };

async function addChain(file: SqliteFile, chain: string, tally: Tally): Promise<void> {
	let last: Omit<Line, 'figures'> | undefined = { at: tally.from, id: 0 };
	while (last) {
		const bounds: number[] = [last.at, last.id, tally.to];
		const page = await file.read((connection) =>
			connection.query<Line>(SELECT_PAGE, chain, ...bounds),
		);
		for (const { at, figures } of page)
			tally.add({ chain, at, figures: JSON.parse(figures) as Figures });
		last = page[PAGE - 1];
		await nextPass();
	}
}

export async function readStats(
	file: SqliteFile,
	chain: string | undefined,
	period: Period,
): Promise<Stats> {
	const tally = new Tally(period, Date.now());
	for (const name of chain === undefined ? await readChains(file) : [chain]) {
		await addChain(file, name, tally);
	}
	const [about] = await file.read((connection) =>
		connection.query<{ started_at: number; dropped_up_to: number | null }>('SELECT * FROM about'),
	);
	const startedAt = about?.started_at ?? tally.to;
	return { ...tally.result(), startedAt, droppedUpTo: about?.dropped_up_to ?? undefined };
}
