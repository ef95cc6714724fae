import type { Circuit } from '../../engine/breaker/circuit';
import { contextOf } from '../../engine/cache';
import { INCIDENT, type AnswerQuery, type CircuitId, type StoredCircuit } from '../../engine/store';
import { interval, json, milliseconds, sql, type Sql, type Tables } from './sql';
import { selectState } from './stateQueries';

export interface ChainStateRow {
	now: number;
	version: number | null;
	circuits: StoredCircuit[] | null;
	incident: unknown;
}

export function selectAnswer(tables: Tables, query: AnswerQuery): Sql {
	const { promptHash, maxAgeMs, sources, exact } = query;
	const isOurs = exact
		? sql`${json(sources)} ? row_model`
		: sql`${json(['', ...sources.map(contextOf)])} ? split_part(coalesce(row_model, ''), chr(10), 2)`;
	return sql`
		SELECT json_build_object(
			'output', final_output, 'provider', final_provider, 'model', model,
			'ageMs', ${milliseconds(sql`now() - logged_at`)})
		FROM ${tables.requests}
		WHERE reusable AND prompt_hash = ${promptHash} AND logged_at >= now() - ${interval(maxAgeMs)}
			AND final_output IS NOT NULL AND ${isOurs}
		ORDER BY logged_at DESC LIMIT 1`;
}

export const selectChainState = (tables: Tables, chain: string): Sql => sql`
	SELECT json_build_object(
		'now', ${milliseconds(sql`clock_timestamp()`)},
		'version', (SELECT max(version) FROM ${tables.migrations}),
		'incident', ${selectState(tables, chain, INCIDENT)},
		'circuits', (
			SELECT json_agg(json_build_object(
				'key', key, 'provider', provider, 'model', model, 'circuit', circuit) ORDER BY changed_at)
			FROM ${tables.circuits} WHERE chain = ${chain}))`;

/** Copies circuits to the table that people read, each `line` for which `condition` holds. */
export function mirror(
	tables: Tables,
	chain: string,
	stored: StoredCircuit[],
	condition: Sql,
): Sql {
	const lines = stored.map(({ provider, key, circuit }) => {
		const until = circuit.state === 'closed' ? null : new Date(circuit.until).toISOString();
		return { provider, key, until, failures: circuit.failures };
	});
	return sql`
		INSERT INTO ${tables.health}
			(provider, consecutive_failures, circuit_open, cooldown_until, chain, circuit_key)
		SELECT provider, failures, until IS NOT NULL, until, ${chain}, key
		FROM jsonb_to_recordset(${json(lines)}) AS line (provider text, key text, until timestamptz, failures integer)
		WHERE ${condition} ORDER BY provider
		ON CONFLICT (provider) DO UPDATE SET
			consecutive_failures = excluded.consecutive_failures, circuit_open = excluded.circuit_open,
			cooldown_until = excluded.cooldown_until, chain = excluded.chain,
			circuit_key = excluded.circuit_key`;
}

/** Compare-and-swap: of all who read the same `before`, exactly one gets true. */
export function swapCircuit(
	tables: Tables,
	chain: string,
	id: CircuitId,
	{ before, after }: { before: Circuit; after: Circuit },
): Sql {
	const swapped = sql`EXISTS (SELECT FROM swapped)`;
	return sql`
		WITH swapped AS (
			INSERT INTO ${tables.circuits} AS stored (chain, key, provider, model, circuit)
			VALUES (${chain}, ${id.key}, ${id.provider}, ${id.model}, ${json(after)})
			ON CONFLICT (chain, key) DO UPDATE SET circuit = excluded.circuit, changed_at = now()
			WHERE stored.circuit = ${json(before)}
			RETURNING 1
		), mirrored AS (${mirror(tables, chain, [{ ...id, circuit: after }], swapped)})
		SELECT to_json(${swapped})`;
}

export function resetCircuits(tables: Tables, chain: string, provider?: string): Sql {
	const chosen = sql`chain = ${chain} ${provider === undefined ? sql`` : sql`AND provider = ${provider}`}`;
	// Counting the circuits locks them before their mirror, as a swap does, so the two cannot deadlock.
	return sql`
		WITH circuits AS (DELETE FROM ${tables.circuits} WHERE ${chosen} RETURNING 1),
			windows AS (DELETE FROM ${tables.windows} WHERE chain = ${chain})
		UPDATE ${tables.health} SET consecutive_failures = 0, circuit_open = false, cooldown_until = NULL
		WHERE ${chosen} AND (SELECT count(*) FROM circuits) >= 0`;
}
