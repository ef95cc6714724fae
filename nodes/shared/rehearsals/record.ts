import type { FailReason } from '../chat/failures';
import { cellOf, valueOf, type Cells } from '../engine/cells';
import type { Skip } from '../engine/result';

/** A row's last rehearsal. Stored as JSON, so a later release must still read it. */
export interface Rehearsal {
	name: string;
	model: string;
	/** Epoch ms. */
	at: number;
	/** A row is `skipped` for a budget or an open circuit, which says nothing new about it. */
	outcome: 'passed' | 'failed' | 'skipped';
	cause?: FailReason | Skip['reason'];
}

/** The rehearsals of one node. Each node has its own, since its rows, keys and prompts are its own. */
export interface Rehearsals {
	/** When the last round began. */
	startedAt: number;
	rows: Rehearsal[];
}

export const rehearsalsCell = (chain: string, node: string) =>
	cellOf<Rehearsals>(chain, 'rehearsals', node);

type RowId = Pick<Rehearsal, 'name' | 'model'>;

/** A row that was given another model is a new row. */
export const isSameRow = (a: RowId, b: RowId): boolean => a.name === b.name && a.model === b.model;

export function lastRehearsal(
	cells: Cells,
	{ chain, node }: { chain: string; node: string },
	row: RowId,
): Rehearsal | undefined {
	const rows = valueOf(cells, rehearsalsCell(chain, node))?.rows;
	return rows?.find((last) => isSameRow(last, row));
}
