/** The chain of the cells that all chains share. No real chain has an empty name. */
export const ALL_CHAINS = '';

/** The address of a small JSON value in the store. A cell that is unchanged for 90 days is deleted. */
export interface Cell<T> {
	chain: string;
	/** Its kind, then a space and its name if it has one: `incident`, `circuit 3f9a…`. */
	key: string;
	/** Never set. It only carries the value's type. */
	readonly type?: T;
}

export interface CellValue {
	cell: Cell<unknown>;
	value: unknown;
}

/** One chain's cells by key, the last changed last. */
export type Cells = ReadonlyMap<string, unknown>;

/** A pure transition, which may run more than once. The same value writes nothing; undefined deletes. */
export type Update<T> = (value: T | undefined, now: number) => T | undefined;

export interface Change<T> {
	now: number;
	before: T | undefined;
	after: T | undefined;
}

/** `kind` is one word. */
export const cellOf = <T>(chain: string, kind: string, name?: string): Cell<T> => ({
	chain,
	key: name === undefined ? kind : `${kind} ${name}`,
});

export const valueOf = <T>(cells: Cells, { key }: Cell<T>) => cells.get(key) as T | undefined;

/** The names and values of all cells of one kind. */
export const allOf = <T>(cells: Cells, kind: string): Array<[name: string, value: T]> =>
	[...cells]
		.filter(([key]) => key.startsWith(`${kind} `))
		.map(([key, value]) => [key.slice(kind.length + 1), value as T]);

/** A copy with one cell changed, or deleted if `value` is undefined. */
export function withValue<T>(cells: Cells, { key }: Cell<T>, value: T | undefined): Cells {
	const copy = new Map(cells);
	copy.delete(key);
	return value === undefined ? copy : copy.set(key, value);
}

/** A copy with those of `values` that are cells of this chain. */
export const withValues = (cells: Cells, chain: string, values: CellValue[]): Cells =>
	values.reduce(
		(all, { cell, value }) => (cell.chain === chain ? withValue(all, cell, value) : all),
		cells,
	);

export const idOf = ({ chain, key }: Cell<unknown>): string => JSON.stringify([chain, key]);

/** The update that only reads a cell. */
export const unchanged = <T>(value: T): T => value;
