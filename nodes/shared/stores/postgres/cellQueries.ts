import { CIRCUIT, type StoredCircuit } from '../../engine/breaker/circuitCell';
import { idOf, type Cell, type CellValue } from '../../engine/cells';
import { json, NOW, sql, type Sql, type Tables } from './sql';

/** Circuits are in a table of their own, which people and earlier releases read. */
const CIRCUIT_PREFIX = `${CIRCUIT} `;
const circuitKeyOf = ({ key }: Cell<unknown>): string | undefined =>
	key.startsWith(CIRCUIT_PREFIX) ? key.slice(CIRCUIT_PREFIX.length) : undefined;

const STORED_CIRCUIT = sql`json_build_object('key', key, 'provider', provider, 'model', model, 'circuit', circuit)`;

/** A list of pairs of key and value. */
export const selectCells = (tables: Tables, chain: string): Sql => sql`
	SELECT coalesce(json_agg(json_build_array(name, state) ORDER BY changed_at), '[]') FROM (
		SELECT name, state, changed_at FROM ${tables.state} WHERE chain = ${chain}
		UNION ALL
		SELECT ${CIRCUIT_PREFIX} || key, ${STORED_CIRCUIT}, changed_at
		FROM ${tables.circuits} WHERE chain = ${chain}) AS cells`;

/** The time, and the cell's value as `text`. */
export function selectCell(tables: Tables, cell: Cell<unknown>): Sql {
	const key = circuitKeyOf(cell);
	const value =
		key === undefined
			? sql`SELECT state FROM ${tables.state} WHERE chain = ${cell.chain} AND name = ${cell.key}`
			: sql`SELECT ${STORED_CIRCUIT} FROM ${tables.circuits} WHERE chain = ${cell.chain} AND key = ${key}`;
	return sql`SELECT json_build_object('now', ${NOW}, 'text', (${value})::text)`;
}

/** Compare-and-swap: true only if the cell still held the text `before`. */
export function swapCell(
	tables: Tables,
	cell: Cell<unknown>,
	before: string | null,
	after: unknown,
) {
	const key = circuitKeyOf(cell);
	return key === undefined
		? swapState(tables, cell, before, after)
		: swapCircuit(tables, cell.chain, key, before, after as StoredCircuit | undefined);
}

/** All ASCII, so that a database of any encoding gives back exactly what it was given. */
const toText = (state: unknown): string =>
	JSON.stringify(state).replace(
		/[\u0080-\uffff]/g,
		(unit) => `\\u${unit.charCodeAt(0).toString(16).padStart(4, '0')}`,
	);

/** The last value of a cell wins. The rows are locked in one order, so writers cannot deadlock. */
export function putCells(tables: Tables, values: CellValue[]): Sql {
	const last = new Map(
		values.map(({ cell, value }) => [idOf(cell), { ...cell, text: toText(value) }]),
	);
	return sql`
		INSERT INTO ${tables.state} (chain, name, state)
		SELECT chain, key, text::json
		FROM jsonb_to_recordset(${json([...last.values()])}) AS cell (chain text, key text, text text)
		ORDER BY chain, key
		ON CONFLICT (chain, name) DO UPDATE SET state = excluded.state, changed_at = now()`;
}

function swapState(tables: Tables, cell: Cell<unknown>, before: string | null, after: unknown) {
	const isSame = sql`chain = ${cell.chain} AND name = ${cell.key} AND state::text = ${before}`;
	if (after === undefined) return sql`DELETE FROM ${tables.state} WHERE ${isSame} RETURNING true`;
	const state = sql`${toText(after)}::json`;
	return before === null
		? sql`INSERT INTO ${tables.state} (chain, name, state) VALUES (${cell.chain}, ${cell.key}, ${state})
			ON CONFLICT DO NOTHING RETURNING true`
		: sql`UPDATE ${tables.state} SET state = ${state}, changed_at = now() WHERE ${isSame} RETURNING true`;
}

function swapCircuit(
	tables: Tables,
	chain: string,
	key: string,
	before: string | null,
	after: StoredCircuit | undefined,
): Sql {
	const isSame = sql`chain = ${chain} AND key = ${key} AND circuit = ${before}::jsonb -> 'circuit'`;
	const isSwapped = sql`EXISTS (SELECT FROM swapped)`;
	const withMirror = (swap: Sql, mirroring: Sql) =>
		sql`WITH swapped AS (${swap} RETURNING 1), mirrored AS (${mirroring}) SELECT to_json(${isSwapped})`;
	if (!after) {
		return withMirror(
			sql`DELETE FROM ${tables.circuits} WHERE ${isSame}`,
			sql`UPDATE ${tables.health} SET consecutive_failures = 0, circuit_open = false, cooldown_until = NULL
				WHERE chain = ${chain} AND circuit_key = ${key} AND ${isSwapped}`,
		);
	}
	const { provider, model, circuit } = after;
	const swap =
		before === null
			? sql`INSERT INTO ${tables.circuits} (chain, key, provider, model, circuit)
				VALUES (${chain}, ${key}, ${provider}, ${model}, ${json(circuit)}) ON CONFLICT DO NOTHING`
			: sql`UPDATE ${tables.circuits} SET circuit = ${json(circuit)}, changed_at = now() WHERE ${isSame}`;
	return withMirror(swap, mirror(tables, chain, [after], isSwapped));
}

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
