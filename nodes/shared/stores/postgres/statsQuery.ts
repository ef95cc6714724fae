import { TROUBLES } from '../../engine/outcome';
import {
	BUCKETS,
	MOST_CALLERS,
	MOST_RECENT_FAILURES,
	MOST_RECENT_TROUBLES,
	NOT_TIMED,
	STOPPED,
} from '../stats';
import type { Period } from '../stats';
import { interval, milliseconds, sql, type Sql, type Tables } from './sql';

const list = (rows: Sql): Sql =>
	sql`(SELECT coalesce(json_agg(line), '[]') FROM (${rows}) AS line)`;

const percentiles = (column: Sql): Sql => sql`
	percentile_disc(0.5) WITHIN GROUP (ORDER BY ${column}) AS p50,
	percentile_disc(0.95) WITHIN GROUP (ORDER BY ${column}) AS p95`;

const TOTALS = sql`
	count(*) AS count, coalesce(sum(input_tokens), 0) AS "inputTokens",
	coalesce(sum(output_tokens), 0) AS "outputTokens", coalesce(sum(cost_usd), 0) AS "costUsd",
	count(*) - count(cost_usd) AS unpriced`;

const SUMS = sql`
	sum(count) AS count, sum("inputTokens") AS "inputTokens", sum("outputTokens") AS "outputTokens",
	sum("costUsd") AS "costUsd", sum(unpriced) AS unpriced`;

/** Earlier releases logged no outcome. Their requests get the nearest that their columns tell. */
const OUTCOME = sql`coalesce(outcome, CASE
	WHEN cached THEN 'cached' WHEN status <> 'success' THEN status
	WHEN NOT by_primary THEN 'failed_over' ELSE 'answered' END)`;

const recentTroubles = (tables: Tables): Sql => sql`
	SELECT ${milliseconds(sql`logged_at`)} AS at, chain, request_uuid AS "requestId",
		workflow_id AS "workflowId", execution_id AS "executionId", coalesce(scope, '') AS scope,
		recent.outcome, final_provider AS provider, cause, ${list(sql`
			SELECT provider, fail_reason AS reason FROM ${tables.attempts}
			WHERE request_id = recent.id AND fail_reason <> ${STOPPED} ORDER BY id`)} AS failures
	FROM (
		SELECT id, outcome, rank() OVER (PARTITION BY outcome ORDER BY logged_at DESC, id DESC)
		FROM requests WHERE outcome = ANY (${TROUBLES}::text[])) AS recent,
		LATERAL (SELECT * FROM ${tables.requests} WHERE id = recent.id OFFSET 0) AS request
	WHERE rank <= ${MOST_RECENT_TROUBLES} ORDER BY logged_at DESC, recent.id DESC`;

/** Steps through the index from one name to the next, so it reads one row of the log for each chain. */
const loggedChains = (tables: Tables): Sql => sql`
	WITH RECURSIVE names (chain) AS (
		SELECT min(chain) FROM ${tables.requests} WHERE chain IS NOT NULL
		UNION ALL
		SELECT (SELECT min(chain) FROM ${tables.requests} WHERE chain > names.chain)
		FROM names WHERE chain IS NOT NULL)
	SELECT chain FROM names WHERE chain IS NOT NULL`;

export const selectChains = (tables: Tables): Sql => sql`
	SELECT coalesce(json_agg(chain ORDER BY chain), '[]')
	FROM ((${loggedChains(tables)}) UNION SELECT chain FROM ${tables.circuits}) AS known`;

/**
 * Reads the period's requests by their index, and each one's attempts by theirs. `OFFSET 0` keeps
 * the planner from trading those look-ups for a scan of the whole table.
 */
export function selectStats(tables: Tables, chain: string | undefined, period: Period): Sql {
	const { lengthMs, endsAt, caller } = period;
	const end = endsAt === undefined ? sql`now()` : sql`to_timestamp(${endsAt / 1000})`;
	const start = sql`(${end} - ${interval(lengthMs)})`;
	const slice = sql`date_part('epoch', logged_at - ${start}) * ${(1000 * BUCKETS) / lengthMs}::float8`;
	const ofCaller = caller === undefined ? sql`` : sql`AND coalesce(scope, '') = ${caller}`;
	return sql`
		WITH chains AS (${chain === undefined ? loggedChains(tables) : sql`SELECT ${chain}::text AS chain`}),
		requests AS (
			SELECT request.* FROM chains, LATERAL (
				SELECT id, chain, logged_at, coalesce(scope, '') AS scope, ${OUTCOME} AS outcome,
					final_provider, by_primary, latency_ms
				FROM ${tables.requests}
				WHERE chain = chains.chain AND logged_at > ${start} AND logged_at <= ${end} AND NOT drill
				${ofCaller} OFFSET 0) AS request
		), calls AS (
			SELECT attempt.*, chain, scope, logged_at FROM requests, LATERAL (
				SELECT id, provider, valid, fail_reason, purpose, first_token_ms, input_tokens,
					output_tokens, cost_usd
				FROM ${tables.attempts} WHERE request_id = requests.id OFFSET 0) AS attempt
		), call_counts AS (
			SELECT chain, scope, provider, fail_reason AS reason, purpose, max(logged_at) AS last_at, ${TOTALS}
			FROM calls GROUP BY 1, 2, 3, 4, 5
		), request_counts AS (
			SELECT chain, scope, least(${BUCKETS - 1}::integer, floor(${slice})) AS bucket, outcome,
				final_provider AS provider, by_primary AS "byPrimary", count(*)
			FROM requests GROUP BY 1, 2, 3, 4, 5, 6
		)
		SELECT json_build_object(
			'now', ${milliseconds(sql`now()`)},
			'startedAt', (SELECT ${milliseconds(sql`min(applied_at)`)} FROM ${tables.migrations}),
			'recentTroubles', ${list(recentTroubles(tables))},
			'latencyMs', (SELECT to_json(line) FROM (
				SELECT ${percentiles(sql`latency_ms`)} FROM requests WHERE outcome <> ALL (${NOT_TIMED}::text[])) AS line),
			'firstTokenMs', ${list(sql`
				SELECT provider, ${percentiles(sql`first_token_ms`)}
				FROM calls WHERE first_token_ms IS NOT NULL GROUP BY ROLLUP (provider)`)},
			'requests', ${list(sql`
				SELECT chain, bucket, outcome, provider, "byPrimary", sum(count) AS count
				FROM request_counts GROUP BY 1, 2, 3, 4, 5`)},
			'calls', ${list(sql`
				SELECT chain, provider, reason, purpose, ${milliseconds(sql`max(last_at)`)} AS "lastAt", ${SUMS}
				FROM call_counts GROUP BY 1, 2, 3, 4`)},
			'callers', ${list(sql`
				SELECT scope, sum(requests) AS requests, ${SUMS} FROM (
					SELECT scope, 0 AS requests, count, "inputTokens", "outputTokens", "costUsd", unpriced FROM call_counts
					UNION ALL SELECT scope, count, 0, 0, 0, 0, 0 FROM request_counts) AS counts
				GROUP BY 1 ORDER BY "costUsd" DESC, requests DESC, scope LIMIT ${MOST_CALLERS}`)},
			'recentFailures', ${list(sql`
				SELECT ${milliseconds(sql`logged_at`)} AS at, provider, model, http_status AS "httpStatus",
					fail_reason AS reason, message,
					(SELECT request_uuid FROM ${tables.requests} WHERE id = request_id) AS "requestId"
				FROM (
					SELECT id, logged_at FROM calls WHERE NOT valid AND fail_reason <> ${STOPPED}
					ORDER BY logged_at DESC, id DESC LIMIT ${MOST_RECENT_FAILURES}) AS recent
				JOIN ${tables.attempts} USING (id) ORDER BY logged_at DESC, id DESC`)})`;
}
