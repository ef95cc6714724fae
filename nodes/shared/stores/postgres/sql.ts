import { escapeIdentifier } from 'pg';

/** Postgres refuses NUL in text, and half a surrogate pair in JSON. */
const storable = (text: string): string => text.toWellFormed().replaceAll('\0', '\uFFFD');

/** A piece of a statement. Every value in it travels as a parameter, unless it is a piece itself. */
export class Sql {
	constructor(
		private readonly strings: readonly string[],
		private readonly values: unknown[] = [],
		readonly isPrepared = false,
	) {}

	/** For what every request runs, and only where the best plan does not depend on the values. */
	prepared(): Sql {
		return new Sql(this.strings, this.values, true);
	}

	toQuery(): { text: string; values: unknown[] } {
		const values: unknown[] = [];
		return { text: this.write(values), values };
	}

	private write(parameters: unknown[]): string {
		return this.strings.reduce((text, string, index) => {
			const value = this.values[index - 1];
			if (value instanceof Sql) return text + value.write(parameters) + string;
			return `${text}$${parameters.push(typeof value === 'string' ? storable(value) : value)}${string}`;
		});
	}
}

export const sql = (strings: TemplateStringsArray, ...values: unknown[]) =>
	new Sql(strings, values);

export const json = (value: unknown): Sql => {
	const text = JSON.stringify(value, (_, one: unknown) =>
		typeof one === 'string' ? storable(one) : one,
	);
	return sql`${text}::jsonb`;
};

export const interval = (ms: number): Sql => sql`(${ms}::float8 * interval '1 millisecond')`;

export const milliseconds = (time: Sql): Sql => sql`floor(extract(epoch FROM ${time}) * 1000)`;

/** The server's time in epoch ms. */
export const NOW = milliseconds(sql`clock_timestamp()`);

export const identifier = (name: string): Sql => new Sql([escapeIdentifier(name)]);

/** Always named in full: behind PgBouncer a connection's search path cannot be relied on. */
export function tablesIn(schema: string) {
	const table = (name: string) => sql`${identifier(schema)}.${identifier(name)}`;
	return {
		requests: table('llm_requests'),
		attempts: table('llm_attempts'),
		health: table('llm_provider_health'),
		circuits: table('llm_circuits'),
		state: table('llm_state'),
		spend: table('llm_spend'),
		migrations: table('llm_chain_migrations'),
	};
}

export type Tables = ReturnType<typeof tablesIn>;
