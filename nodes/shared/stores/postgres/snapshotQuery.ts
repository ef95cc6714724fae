import { contextOf } from '../../engine/cache';
import type { AnswerQuery, Lookups, Snapshot, Spend, StoredAnswer } from '../../engine/store';
import { CLOCK_SLACK_MS } from '../answers';
import { selectCells } from './cellQueries';
import { selectSpend } from './spendQueries';
import { interval, json, milliseconds, NOW, sql, type Sql, type Tables } from './sql';

export interface SnapshotRow {
	now: number;
	version: number | null;
	revision: number | null;
	cells: Array<[key: string, value: unknown]>;
	answer: StoredAnswer | null;
	spend: Spend | null;
}

export const toSnapshot = ({ now, cells, answer, spend }: SnapshotRow): Snapshot => ({
	now,
	cells: new Map(cells),
	answer: answer ?? undefined,
	spend: spend ?? undefined,
});

function selectAnswer(tables: Tables, query: AnswerQuery): Sql {
	const { promptHash, maxAgeMs, sources, exact } = query;
	const isOurs = exact
		? sql`${json(sources)} ? row_model`
		: sql`${json(sources.map(contextOf))} ? split_part(coalesce(row_model, ''), chr(10), 2)`;
	return sql`
		SELECT json_build_object(
			'output', final_output, 'provider', final_provider, 'model', model,
			'ageMs', ${milliseconds(sql`now() - logged_at`)})
		FROM ${tables.requests}
		WHERE reusable AND prompt_hash = ${promptHash} AND final_output IS NOT NULL AND ${isOurs}
			AND logged_at BETWEEN now() - ${interval(maxAgeMs)} AND now() + ${interval(CLOCK_SLACK_MS)}
		ORDER BY logged_at DESC LIMIT 1`;
}

export function selectSnapshot(
	tables: Tables,
	chain: string,
	{ answer, spend }: Lookups = {},
): Sql {
	return sql`
		SELECT json_build_object(
			'now', ${NOW},
			'version', max(version),
			'revision', max(revision),
			'cells', (${selectCells(tables, chain)}),
			'answer', (${answer ? selectAnswer(tables, answer) : sql`NULL`}),
			'spend', (${spend ? selectSpend(tables, chain, spend) : sql`NULL`}))
		FROM ${tables.migrations}`;
}
