import { NEW_CIRCUIT } from '../../engine/breaker/circuit';
import type { Batch } from '../storage';
import { mirror, putCells } from './cellQueries';
import { selectSnapshot } from './snapshotQuery';
import { addSpend } from './spendQueries';
import { json, sql, type Sql, type Tables } from './sql';

const MS = sql`interval '1 millisecond'`;

/** A request that had to wait is dated back to when it was answered. */
function selectEntries(entries: Batch, now: number): Sql {
	const rows = entries.map(({ row, at }) => ({ ...row, age_ms: Math.max(0, now - at) }));
	return sql`
		SELECT *, now() - age_ms * ${MS} AS logged_at FROM jsonb_to_recordset(${json(rows)}) AS entry (
			request_uuid uuid, prompt_hash text, prompt_text text, final_provider text, final_output text,
			degraded boolean, status text, model text, row_model text, by_primary boolean, cached boolean,
			drill boolean, latency_ms integer, reusable boolean, scope text,
			node_id text, workflow_id text, workflow_name text, execution_id text, outcome text, cause text,
			age_ms float8, erase_after_ms float8, calls jsonb, charges jsonb)`;
}

/** A write whose answer was lost is sent again. The conflict makes that harmless. */
function insertRequests(tables: Tables, chain: string): Sql {
	const columns = sql`request_uuid, prompt_hash, prompt_text, final_provider, final_output, degraded,
		status, model, row_model, by_primary, cached, drill, latency_ms, reusable, scope, logged_at,
		node_id, workflow_id, workflow_name, execution_id, outcome, cause`;
	return sql`
		INSERT INTO ${tables.requests} (chain, erase_output_at, ${columns})
		SELECT ${chain}, logged_at + erase_after_ms * ${MS}, ${columns} FROM entries
		ON CONFLICT (request_uuid) WHERE scope IS NOT NULL DO NOTHING
		RETURNING id, request_uuid`;
}

function insertAttempts(tables: Tables): Sql {
	const columns = sql`provider, model, http_status, valid, fail_reason, message, latency_ms,
		first_token_ms, purpose, input_tokens, output_tokens, cost_usd, estimated, assumed_cost_usd`;
	return sql`
		INSERT INTO ${tables.attempts} (request_id, ${columns})
		SELECT id, ${columns} FROM written, ROWS FROM (jsonb_to_recordset(calls) AS (
			provider text, model text, http_status integer, valid boolean, fail_reason text, message text,
			latency_ms integer, first_token_ms integer, purpose text,
			input_tokens bigint, output_tokens bigint, cost_usd float8,
			estimated boolean, assumed_cost_usd float8)) WITH ORDINALITY AS attempt
		ORDER BY id, ordinality`;
}

/** A row that has never failed has no circuit to mirror. It gets its line once, and again for a new key. */
function mirrorHealthyRows(tables: Tables, entries: Batch): Sql {
	const [{ chain }] = entries;
	const rows = entries.flatMap(({ answeredBy }) => answeredBy ?? []);
	const latest = new Map(rows.map((row) => [row.provider, { ...row, circuit: NEW_CIRCUIT }]));
	const needsLine = sql`NOT EXISTS (
		SELECT FROM ${tables.health}
		WHERE provider = line.provider AND (circuit_key = line.key OR chain <> ${chain}))`;
	return mirror(tables, chain, [...latest.values()], needsLine);
}

/** One statement, so that the log is whole or absent, and a request pays one round trip for it. */
export function logRequests(tables: Tables, entries: Batch, now: number): Sql {
	const [{ chain }] = entries;
	const cells = entries.flatMap((entry) => entry.cells);
	return sql`
		WITH entries AS (${selectEntries(entries, now)}),
			requests AS (${insertRequests(tables, chain)}),
			written AS (SELECT id, logged_at, calls, charges FROM requests JOIN entries USING (request_uuid)),
			attempts AS (${insertAttempts(tables)}),
			charged AS (${entries.some(({ row }) => row.charges.length > 0) ? addSpend(tables, chain) : sql`SELECT`}),
			put AS (${cells.length > 0 ? putCells(tables, cells) : sql`SELECT`}),
			mirrored AS (${mirrorHealthyRows(tables, entries)})
		${selectSnapshot(tables, chain)}`.prepared();
}

export const updateExecution = (tables: Tables, requestId: string, executionId: string): Sql => sql`
	UPDATE ${tables.requests} SET execution_id = ${executionId} WHERE request_uuid = ${requestId}`;
