import { hash } from 'node:crypto';
import { dayOf } from '../../engine/budgets/periods';
import type { Cell, Cells } from '../../engine/cells';
import type { Spend, SpendQuery } from '../../engine/store';
import { answerOf, type KeptAnswer } from '../answers';
import { figuresOf, type LogEntry } from '../logEntry';
import { daysOf, scopeKey, spendOf, totalsOf } from '../spend';
import type { Connection } from './connection';
import { checkVersion } from './schema';

/** The overhead of one answer: its keys and its two index entries. */
const BYTES_AROUND_AN_ANSWER = 300;
const NEWEST_REQUESTS = 2000;

/** Every request has its node twice, in its row and in an index, so a number stands for the long ID. */
export const nodeNumber = (nodeId: string): number =>
	parseInt(hash('sha256', nodeId).slice(0, 11), 16);

export const readCells = (connection: Connection, chain: string): Cells =>
	connection.cached(chain, () => {
		// A later release may have migrated the file since it was opened.
		checkVersion(connection);
		const rows = connection.query<{ key: string; value: string }>(
			'SELECT key, value FROM cells WHERE chain = ? ORDER BY changed_at',
			chain,
		);
		return new Map(rows.map(({ key, value }) => [key, JSON.parse(value)]));
	});

export function readCell<T>(connection: Connection, { chain, key }: Cell<T>): T | undefined {
	const text = connection.value<string>(
		'SELECT value FROM cells WHERE chain = ? AND key = ?',
		chain,
		key,
	);
	return text === undefined ? undefined : (JSON.parse(text) as T);
}

export function writeCell(
	connection: Connection,
	{ chain, key }: Cell<unknown>,
	value: unknown,
): void {
	if (value === undefined) {
		connection.query('DELETE FROM cells WHERE chain = ? AND key = ?', chain, key);
		return;
	}
	const sql = 'REPLACE INTO cells (chain, key, value, changed_at) VALUES (?, ?, ?, ?)';
	connection.query(sql, chain, key, JSON.stringify(value), Date.now());
}

/** Newest first. */
export const readAnswers = (connection: Connection, promptHash: string): KeptAnswer[] =>
	connection
		.query<{ answer: string }>(
			'SELECT answer FROM answers WHERE prompt_hash = ? ORDER BY position DESC',
			promptHash,
		)
		.map(({ answer }) => JSON.parse(answer) as KeptAnswer);

export function readSpend(
	connection: Connection,
	chain: string,
	{ scope, periods }: SpendQuery,
	now: number,
): Spend {
	// The days are listed one by one, so that the index finds a row's counters without passing every caller's.
	const counters =
		'FROM spend WHERE day IN (SELECT value FROM json_each(?)) AND chain = ? AND kind';
	return spendOf(periods, (period) => {
		const days = JSON.stringify(daysOf(period, now));
		const rows = connection.query<{ name: string; usd: number }>(
			`SELECT name, sum(usd) AS usd ${counters} = 'row' GROUP BY name`,
			days,
			chain,
		);
		const ofScope = `SELECT sum(usd) ${counters} = 'scope' AND name = ?`;
		const scopeUsd = scope && connection.value<number>(ofScope, days, chain, scopeKey(scope));
		return totalsOf(new Map(rows.map(({ name, usd }) => [name, usd])), scopeUsd || 0);
	});
}

/** Only a request's figures are logged, so no prompt and no provider's message reaches the disk. */
export function writeRequest(connection: Connection, entry: LogEntry, at: number): void {
	const { chain, row, cells } = entry;
	connection.query(
		'INSERT INTO requests (chain, at, node, figures) VALUES (?, ?, ?, ?)',
		chain,
		at,
		nodeNumber(row.node_id),
		JSON.stringify(figuresOf(entry)),
	);
	for (const { kind, name, usd } of row.charges) {
		connection.query(
			`INSERT INTO spend (day, chain, kind, name, usd) VALUES (?, ?, ?, ?, ?)
			ON CONFLICT DO UPDATE SET usd = usd + excluded.usd`,
			dayOf(at),
			chain,
			kind,
			name,
			usd,
		);
	}
	for (const { cell, value } of cells) writeCell(connection, cell, value);
}

/** A request's ID has no index, so only the newest requests are searched. */
export function writeExecution(
	connection: Connection,
	requestId: string,
	executionId: string,
): void {
	connection.query(
		`UPDATE requests SET figures = json_set(figures, '$.executionId', ?) WHERE id = (
			SELECT id FROM requests WHERE id > (SELECT max(id) FROM requests) - ${NEWEST_REQUESTS}
				AND figures ->> 'requestId' = ? ORDER BY id DESC LIMIT 1)`,
		executionId,
		requestId,
	);
}

/** Keeps a request's answer, if it may be served again, and drops the oldest beyond `mostBytes`. */
export function writeAnswer(
	connection: Connection,
	entry: LogEntry,
	at: number,
	mostBytes: number,
): void {
	const answer = answerOf(entry, at);
	if (!answer) return;
	const text = JSON.stringify(answer);
	const last = connection.value<number | null>('SELECT max(position) FROM answers') ?? 0;
	const position = last + Buffer.byteLength(text) + BYTES_AROUND_AN_ANSWER;
	connection.query(
		'REPLACE INTO answers (position, prompt_hash, source, expires_at, answer) VALUES (?, ?, ?, ?, ?)',
		position,
		answer.promptHash,
		answer.source,
		Math.ceil(at + entry.keeping.answerMs),
		text,
	);
	connection.query('DELETE FROM answers WHERE position < ?', position - mostBytes);
}
