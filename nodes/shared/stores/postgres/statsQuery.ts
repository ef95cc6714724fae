import { BUCKETS, MOST_RECENT_FAILURES } from '../storage';
import { interval, milliseconds, sql, type Sql, type Tables } from './sql';

const list = (rows: Sql): Sql =>
	sql`(SELECT coalesce(json_agg(line), '[]') FROM (${rows}) AS line)`;

export function selectStats(tables: Tables, chain: string, periodMs: number): Sql {
	const start = sql`(now() - ${interval(periodMs)})`;
	const elapsedShare = sql`${milliseconds(sql`logged_at - ${start}`)} / ${periodMs}::float8`;
	const percentile = (share: number) =>
		sql`percentile_disc(${share}::float8) WITHIN GROUP (ORDER BY latency_ms)`;
	return sql`
		WITH requests AS (
			SELECT id, logged_at, status, final_provider, cached, by_primary, latency_ms
			FROM ${tables.requests} WHERE chain = ${chain} AND logged_at > ${start} AND NOT drill
		), calls AS (
			SELECT attempt.*, logged_at
			FROM requests JOIN ${tables.attempts} AS attempt ON attempt.request_id = requests.id
		)
		SELECT json_build_object(
			'now', ${milliseconds(sql`now()`)},
			'complete', true,
			'latencyMs', (
				SELECT json_build_object('p50', ${percentile(0.5)}, 'p95', ${percentile(0.95)}) FROM requests),
			'requests', ${list(sql`
				SELECT least(${BUCKETS - 1}::integer, floor(${elapsedShare} * ${BUCKETS}::integer)) AS bucket,
					status, final_provider AS provider, cached, by_primary AS "byPrimary", count(*)
				FROM requests GROUP BY 1, 2, 3, 4, 5`)},
			'calls', ${list(sql`
				SELECT provider, fail_reason AS reason, count(*), sum(input_tokens) AS input_tokens,
					sum(output_tokens) AS output_tokens,
					CASE WHEN count(cost_usd) = count(*) THEN sum(cost_usd) END AS cost_usd
				FROM calls GROUP BY 1, 2`)},
			'recentFailures', ${list(sql`
				SELECT ${milliseconds(sql`logged_at`)} AS at, provider, model, http_status AS "httpStatus",
					fail_reason AS reason, message
				FROM calls WHERE NOT valid ORDER BY logged_at DESC, id DESC LIMIT ${MOST_RECENT_FAILURES}`)})`;
}
