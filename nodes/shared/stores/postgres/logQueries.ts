import { NEW_CIRCUIT } from '../../engine/breaker/circuit';
import type { Message, Part } from '../../engine/conversation';
import { cacheLifeMs, type Policy } from '../../engine/policy';
import type { RequestRecord } from '../../engine/store';
import { mirror, selectChainState } from './circuitQueries';
import { addSpend } from './spendQueries';
import { interval, json, sql, type Sql, type Tables } from './sql';

const LONGEST_PROMPT_BYTES = 64 * 1024;
/** Small enough to ride along with a request unnoticed. A full batch calls for another at once. */
const SWEEP_BATCH = 1000;

function describe(part: Part): string {
	if (part.type === 'text') return part.text;
	if (part.type === 'file') return `[${part.mediaType}]`;
	return part.type === 'imageUrl' ? '[image]' : `[${part.type} ${part.name}]`;
}

function promptText(messages: Message[]): string {
	const text = messages
		.map(
			({ role, parts }) =>
				(messages.length > 1 ? `${role}: ` : '') + parts.map(describe).join('\n'),
		)
		.join('\n\n')
		.slice(0, LONGEST_PROMPT_BYTES)
		.replaceAll('\0', '\uFFFD');
	// encodeInto stops before a character that would not fit.
	const { read } = new TextEncoder().encodeInto(text, Buffer.allocUnsafe(LONGEST_PROMPT_BYTES));
	return text.slice(0, read);
}

function insertRequest(tables: Tables, record: RequestRecord): Sql {
	const { policy, result, messages, source, byPrimary, cacheForMs } = record;
	const reusable = cacheForMs > 0;
	const keepsOutput = !result.degraded && (policy.logText || reusable);
	return sql`
		INSERT INTO ${tables.requests} (
			prompt_hash, prompt_text, final_provider, final_output, degraded, chain, request_uuid, logged_at,
			status, model, row_model, by_primary, cached, drill, latency_ms, reusable, erase_output_at)
		VALUES (
			${result.prompt_hash}, ${policy.logText ? promptText(messages) : ''}, ${result.final_provider},
			${keepsOutput ? result.output : null}, ${result.degraded}, ${policy.chainName},
			${result.request_id}, now(), ${result.status}, ${result.model}, ${source}, ${byPrimary},
			${result.cached}, ${result.drill}, ${result.latency_ms}, ${reusable},
			${reusable && !policy.logText ? sql`now() + ${interval(cacheForMs)}` : null})
		RETURNING id, logged_at`;
}

function insertAttempts(tables: Tables, { attempts, policy }: RequestRecord): Sql {
	const rows = attempts.map(({ attempt, usage }) => ({
		...attempt,
		...usage,
		// A provider's message may quote the prompt, and ours the answer.
		message: policy.logText ? attempt.message : null,
	}));
	const columns = sql`provider, model, http_status, valid, fail_reason, message, latency_ms,
		input_tokens, output_tokens, cost_usd`;
	return sql`
		INSERT INTO ${tables.attempts} (request_id, ${columns})
		SELECT (SELECT id FROM request), ${columns}
		FROM jsonb_to_recordset(${json(rows)}) AS attempt (
			provider text, model text, http_status integer, valid boolean, fail_reason text, message text,
			latency_ms integer, input_tokens bigint, output_tokens bigint, cost_usd float8)`;
}

/** A row that has never failed has no circuit to mirror. It gets its line once, and again for a new key. */
function mirrorHealthyRow(
	tables: Tables,
	{ policy: { chainName }, answeredBy }: RequestRecord,
): Sql {
	if (!answeredBy) return sql`SELECT`;
	const needsLine = sql`NOT EXISTS (
		SELECT FROM ${tables.health}
		WHERE provider = ${answeredBy.provider} AND (circuit_key = ${answeredBy.key} OR chain <> ${chainName}))`;
	return mirror(tables, chainName, { ...answeredBy, circuit: NEW_CIRCUIT }, needsLine);
}

/** Deletes this chain's old rows, and erases any chain's answers that were kept for the cache alone. */
function sweep(tables: Tables, policy: Policy): Sql {
	const { chainName, retentionMs } = policy;
	const keepMs = Math.max(retentionMs, cacheLifeMs(policy));
	const batch = (column: Sql, condition: Sql) => sql`
		SELECT id FROM ${tables.requests} WHERE ${condition}
		ORDER BY ${column} LIMIT ${SWEEP_BATCH} FOR UPDATE SKIP LOCKED`;
	const isOld =
		retentionMs > 0
			? sql`chain = ${chainName} AND logged_at < now() - ${interval(keepMs)}`
			: sql`false`;
	const isSpent = sql`erase_output_at < now() AND id NOT IN (SELECT id FROM old)`;
	return sql`
		old AS (${batch(sql`logged_at`, isOld)}),
		spent AS (${batch(sql`erase_output_at`, isSpent)}),
		old_attempts AS (DELETE FROM ${tables.attempts} WHERE request_id = ANY (ARRAY(TABLE old))),
		old_requests AS (DELETE FROM ${tables.requests} WHERE id = ANY (ARRAY(TABLE old))),
		erased AS (
			UPDATE ${tables.requests} SET final_output = NULL, reusable = false, erase_output_at = NULL
			WHERE id = ANY (ARRAY(TABLE spent))),
		unused_circuits AS (
			DELETE FROM ${tables.circuits} WHERE chain = ${chainName} AND changed_at < now() - interval '30 days'),`;
}

/** One statement, so that the log is whole or absent, and a request pays one round trip for it. */
export function logRequest(tables: Tables, record: RequestRecord, sweeping: boolean): Sql {
	const isBatchFull = sql`greatest((SELECT count(*) FROM old), (SELECT count(*) FROM spent)) = ${SWEEP_BATCH}`;
	return sql`
		WITH ${sweeping ? sweep(tables, record.policy) : sql``}
			request AS (${insertRequest(tables, record)}),
			attempts AS (${insertAttempts(tables, record)}),
			charged AS (${addSpend(tables, record)}),
			mirrored AS (${mirrorHealthyRow(tables, record)})
		SELECT json_build_object(
			'snapshot', (${selectChainState(tables, record.policy.chainName)}),
			'moreToSweep', ${sweeping ? isBatchFull : sql`false`})`;
}
