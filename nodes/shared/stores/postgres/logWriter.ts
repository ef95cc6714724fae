import { LRUCache } from 'lru-cache';
import { DatabaseError } from 'pg';
import { systemClock } from '../../base/clock';
import type { LogEntry } from '../logEntry';
import type { Batch } from '../storage';
import type { ChainStateRow } from './circuitQueries';
import { diagnose } from './diagnose';
import { logRequests } from './logQueries';
import type { Run, Tables } from './sql';

const SWEEP_EVERY_MS = 60_000;
const UNTRANSLATABLE = '22P05';
/** A missing privilege, a deadlock, and a foreign key or trigger of the owner's. */
const MAY_BE_THE_SWEEPS = /^(42501|40|23|P0)/;

/** What to escape for a database that is not UTF-8: first all beyond Latin-1, then all beyond ASCII. */
const ESCAPES = [/[\u{100}-\u{10ffff}]/gu, /[\u{80}-\u{10ffff}]/gu];

const codeOf = (error: unknown): string => (error instanceof DatabaseError && error.code) || '';

/** An answer that had to be changed is never served again. */
function escaped(entry: LogEntry, characters: RegExp): LogEntry {
	const escape = (text: string) =>
		text.replace(characters, (one) => `\\u{${one.codePointAt(0)?.toString(16)}}`);
	const { prompt_text, scope, final_output: output, reusable, calls } = entry.row;
	const final_output = output && escape(output);
	const texts = {
		final_output,
		prompt_text: escape(prompt_text),
		scope: escape(scope),
		reusable: reusable && final_output === output,
		calls: calls.map((call) => ({ ...call, message: call.message && escape(call.message) })),
	};
	return { ...entry, row: { ...entry.row, ...texts } };
}

/** Writes the log, and with it now and then a sweep of old rows. */
export class LogWriter {
	readonly notices = new Set<string>();
	private readonly sweptLately = new LRUCache<string, true>({ max: 1000, ttl: SWEEP_EVERY_MS });

	constructor(
		private readonly tables: Tables,
		private readonly run: Run,
	) {}

	/** Only a lone entry is escaped, so that the others of its batch stay as they are. */
	async write(entries: Batch, [characters, ...further] = ESCAPES): Promise<ChainStateRow> {
		try {
			return await this.writeAndSweep(entries);
		} catch (error) {
			if (codeOf(error) !== UNTRANSLATABLE || entries.length > 1 || !characters) throw error;
			return this.write([escaped(entries[0], characters)], further);
		}
	}

	private async writeAndSweep(entries: Batch): Promise<ChainStateRow> {
		const log = (sweeping: boolean) =>
			this.run<{ snapshot: ChainStateRow; moreToSweep: boolean }>(
				logRequests(this.tables, entries, systemClock.now(), sweeping),
			);
		const { chain, keeping } = entries.at(-1) ?? entries[0];
		// Changed settings take effect with the next request.
		const key = JSON.stringify([chain, keeping]);
		if (this.sweptLately.has(key)) return (await log(false)).snapshot;

		// An answer kept for a few seconds should not wait a minute to be erased.
		const lifetimes = [keeping.retentionMs, keeping.logText ? 0 : keeping.cacheMs];
		const ttl = Math.ceil(Math.min(SWEEP_EVERY_MS, ...lifetimes.filter((ms) => ms > 0)));
		this.sweptLately.set(key, true, { ttl });
		const { snapshot, moreToSweep } = await log(true).catch(async (error: unknown) => {
			if (codeOf(error) === UNTRANSLATABLE) this.sweptLately.delete(key);
			if (!MAY_BE_THE_SWEEPS.test(codeOf(error))) throw error;
			const logged = await log(false);
			this.notices.add(`Old rows could not be removed from Postgres: ${diagnose(error).cause}.`);
			return logged;
		});
		if (moreToSweep) this.sweptLately.delete(key);
		return snapshot;
	}
}
