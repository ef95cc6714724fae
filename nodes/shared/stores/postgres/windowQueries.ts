import { interval, milliseconds, sql, type Sql, type Tables } from './sql';

/** Only a winner leaves `held_back` at zero. The time is read once the row is locked. */
export const claimWindow = (
	tables: Tables,
	chain: string,
	name: string,
	lengthMs: number,
): Sql => sql`
	INSERT INTO ${tables.windows} AS stored (chain, name, ends_at)
	VALUES (${chain}, ${name}, now() + ${interval(lengthMs)})
	ON CONFLICT (chain, name) DO UPDATE SET (ends_at, held_back, held_back_before) = (
		SELECT
			CASE WHEN ended THEN excluded.ends_at ELSE stored.ends_at END,
			CASE WHEN ended THEN 0 ELSE stored.held_back + 1 END,
			CASE WHEN ended THEN stored.held_back ELSE 0 END
		FROM (SELECT stored.ends_at <= clock_timestamp() AS ended) AS once)
	RETURNING json_build_object(
		'won', held_back = 0, 'heldBack', held_back_before,
		'remainingMs', ${milliseconds(sql`ends_at - now()`)})`;

export const shortenWindow = (
	tables: Tables,
	...[chain, name, lengthMs, heldBack]: [string, string, number, number]
): Sql => sql`
	UPDATE ${tables.windows}
	SET ends_at = least(ends_at, now() + ${interval(lengthMs)}), held_back = held_back + ${heldBack}
	WHERE chain = ${chain} AND name = ${name}`;
