import { json, sql, type Sql } from './sql';

/** What the store does to each of its tables. */
const NEEDED = Object.entries({
	llm_requests: 'SELECT INSERT UPDATE DELETE',
	llm_attempts: 'SELECT INSERT DELETE',
	llm_provider_health: 'SELECT INSERT UPDATE',
	llm_circuits: 'SELECT INSERT UPDATE DELETE',
	llm_state: 'SELECT INSERT UPDATE DELETE',
	llm_spend: 'SELECT INSERT UPDATE DELETE',
}).flatMap(([name, rights]) => rights.split(' ').map((privilege) => ({ name, privilege })));

/** A list of whatever would stop a write, found without writing. */
export const selectObstacles = (schema: string): Sql => sql`
	SELECT coalesce(json_agg(obstacle), '[]') FROM (
		SELECT format('the privilege %s on %s is missing', privilege, name)
		FROM jsonb_to_recordset(${json(NEEDED)}) AS needed (name text, privilege text)
		WHERE NOT has_table_privilege(format('%I.%I', ${schema}::text, name), privilege)
		UNION ALL
		SELECT format('the privilege USAGE on the sequence %s is missing', sequence)
		FROM unnest(ARRAY['llm_requests', 'llm_attempts']) AS name,
			pg_get_serial_sequence(format('%I.%I', ${schema}::text, name), 'id') AS sequence
		WHERE NOT has_sequence_privilege(sequence, 'USAGE, UPDATE')
		UNION ALL
		SELECT 'the database is read-only' WHERE current_setting('transaction_read_only') = 'on'
	) AS obstacles (obstacle)`;
