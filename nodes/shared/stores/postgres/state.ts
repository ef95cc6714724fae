import type { StateChange, StateUpdate } from '../../engine/store';
import { milliseconds, sql, type Run, type Sql, type Tables } from './sql';

interface Waiter {
	next: StateUpdate<unknown>;
	resolve(change: StateChange<unknown>): void;
	reject(error: unknown): void;
}

/** All ASCII, so that a database of any encoding gives back exactly what it was given. */
const toText = (state: unknown): string =>
	JSON.stringify(state).replace(
		/[\u0080-\uffff]/g,
		(unit) => `\\u${unit.charCodeAt(0).toString(16).padStart(4, '0')}`,
	);

/** Compare-and-swap: returns true only if the cell still holds the text `before`. */
function swap(tables: Tables, chain: string, name: string, before: string | null, after: unknown) {
	const unchanged = sql`chain = ${chain} AND name = ${name} AND state::text = ${before}`;
	if (after === undefined)
		return sql`DELETE FROM ${tables.state} WHERE ${unchanged} RETURNING true`;
	const state = sql`${toText(after)}::json`;
	return before === null
		? sql`INSERT INTO ${tables.state} (chain, name, state) VALUES (${chain}, ${name}, ${state})
			ON CONFLICT DO NOTHING RETURNING true`
		: sql`UPDATE ${tables.state} SET state = ${state}, changed_at = now() WHERE ${unchanged} RETURNING true`;
}

export const selectState = (tables: Tables, chain: string, name: string): Sql =>
	sql`(SELECT state FROM ${tables.state} WHERE chain = ${chain} AND name = ${name})`;

/** Shared JSON cells. A process's waiting updates of one cell go in one swap, so none starves. */
export class StateCells {
	private readonly waiting = new Map<string, Waiter[]>();

	constructor(
		private readonly tables: Tables,
		private readonly run: Run,
	) {}

	update<T>(chain: string, name: string, next: StateUpdate<T>): Promise<StateChange<T>> {
		return new Promise((resolve, reject) => {
			const key = JSON.stringify([chain, name]);
			const waiter = { next, resolve, reject } as Waiter;
			if (this.waiting.get(key)?.push(waiter)) return;
			const waiters = [waiter];
			this.waiting.set(key, waiters);
			void this.drain(chain, name, waiters, () => this.waiting.delete(key));
		});
	}

	private async drain(chain: string, name: string, waiters: Waiter[], onEmpty: () => void) {
		while (waiters.length > 0) {
			try {
				for (const change of await this.trySwap(chain, name, waiters)) {
					waiters.shift()?.resolve(change);
				}
			} catch (error) {
				for (const waiter of waiters.splice(0)) waiter.reject(error);
			}
		}
		onEmpty();
	}

	/** The changes of the first waiters, or none if another process was quicker. */
	private async trySwap(chain: string, name: string, waiters: Waiter[]) {
		const { now, text } = await this.run<{ now: number; text: string | null }>(sql`
			SELECT json_build_object(
				'now', ${milliseconds(sql`clock_timestamp()`)},
				'text', ${selectState(this.tables, chain, name)}::text)`);
		const stored: unknown = text === null ? undefined : JSON.parse(text);
		let state = stored;
		const changes = waiters.map(({ next }) => {
			const before = state;
			state = next(before, now);
			return { now, before, after: state };
		});
		const holds = state === stored || (await this.run(swap(this.tables, chain, name, text, state)));
		return holds ? changes : [];
	}
}
