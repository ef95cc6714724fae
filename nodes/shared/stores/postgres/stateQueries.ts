import type { Cell } from './batches';
import { milliseconds, sql, type Run, type Sql, type Tables } from './sql';

/** All ASCII, so that a database of any encoding gives back exactly what it was given. */
const toText = (state: unknown): string =>
	JSON.stringify(state).replace(
		/[\u0080-\uffff]/g,
		(unit) => `\\u${unit.charCodeAt(0).toString(16).padStart(4, '0')}`,
	);

/** Compare-and-swap: returns true only if the cell still holds the text `before`. */
function swap(tables: Tables, chain: string, name: string, before: string | null, after: unknown) {
	const unchanged = sql`chain = ${chain} AND name = ${name} AND state::text = ${before}`;
	if (after === undefined)
		return sql`DELETE FROM ${tables.state} WHERE ${unchanged} RETURNING true`;
	const state = sql`${toText(after)}::json`;
	return before === null
		? sql`INSERT INTO ${tables.state} (chain, name, state) VALUES (${chain}, ${name}, ${state})
			ON CONFLICT DO NOTHING RETURNING true`
		: sql`UPDATE ${tables.state} SET state = ${state}, changed_at = now() WHERE ${unchanged} RETURNING true`;
}

export const selectState = (tables: Tables, chain: string, name: string): Sql =>
	sql`(SELECT state FROM ${tables.state} WHERE chain = ${chain} AND name = ${name})`;

export async function readStateCell(
	run: Run,
	tables: Tables,
	chain: string,
	name: string,
): Promise<Cell<unknown>> {
	const { now, text } = await run<{ now: number; text: string | null }>(sql`
		SELECT json_build_object(
			'now', ${milliseconds(sql`clock_timestamp()`)},
			'text', ${selectState(tables, chain, name)}::text)`);
	return {
		now,
		value: text === null ? undefined : JSON.parse(text),
		swap: (after) => run(swap(tables, chain, name, text, after)),
	};
}
