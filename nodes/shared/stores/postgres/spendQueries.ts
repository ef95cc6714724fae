import type { BudgetPeriod } from '../../engine/budgets/periods';
import type { SpendQuery } from '../../engine/store';
import { scopeKey } from '../spend';
import { sql, type Sql, type Tables } from './sql';

/** A counter is locked until its writer commits, so each is spread over this many rows. */
const SLOTS = 32;

export const utcDay = (time: Sql): Sql => sql`(${time} AT TIME ZONE 'UTC')::date`;

/** Part of the log's statement, whose `written` it reads. The counters are locked in one order, so writers cannot deadlock. */
export function addSpend(tables: Tables, chain: string): Sql {
	return sql`
		INSERT INTO ${tables.spend} AS stored (chain, day, kind, name, slot, usd)
		SELECT ${chain}, ${utcDay(sql`logged_at`)} AS day, kind, name, pg_backend_pid() % ${SLOTS}, sum(usd)
		FROM written, jsonb_to_recordset(charges) AS charge (kind text, name text, usd numeric)
		GROUP BY day, kind, name ORDER BY day, kind, name
		ON CONFLICT (chain, day, kind, name, slot) DO UPDATE SET usd = stored.usd + excluded.usd`;
}

/** The days are listed one by one, so that the index finds a row's counters without passing every caller's. */
function selectTotals(tables: Tables, chain: string, period: BudgetPeriod, scope?: string): Sql {
	const today = utcDay(sql`now()`);
	const first = sql`date_trunc(${period}, ${today}::timestamp)::date`;
	const days = sql`ARRAY(SELECT ${today} - generate_series(0, ${today} - ${first}))`;
	const counters = sql`${tables.spend} WHERE chain = ${chain} AND day = ANY (${days})`;
	return sql`
		SELECT json_build_object(
			'chainUsd', coalesce(sum(usd), 0),
			'rowUsd', coalesce(json_object_agg(name, usd), '{}'),
			'scopeUsd', (
				SELECT coalesce(sum(usd), 0)
				FROM ${counters} AND kind = 'scope' AND name = ${scope ? scopeKey(scope) : null}))
		FROM (SELECT name, sum(usd) AS usd FROM ${counters} AND kind = 'row' GROUP BY name) AS spent`;
}

export function selectSpend(tables: Tables, chain: string, { scope, periods }: SpendQuery): Sql {
	const totals = (period: BudgetPeriod) =>
		periods.includes(period) ? selectTotals(tables, chain, period, scope) : sql`NULL`;
	return sql`
		SELECT json_strip_nulls(json_build_object('day', (${totals('day')}), 'month', (${totals('month')})))`;
}
