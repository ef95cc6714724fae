import { utcTime } from '../shared/base/text';
import { statusOf } from '../shared/engine/breaker/circuit';
import { circuitsIn } from '../shared/engine/breaker/circuitCell';
import type { ChainResponse } from '../shared/engine/response';
import { ExplainedError } from '../shared/n8n/context';
import type { RowSettings } from '../shared/settings/rows';

function nextTry({ name, model }: RowSettings, { state }: ChainResponse): string {
	const waitsUntil = circuitsIn(state.cells)
		.filter((stored) => stored.provider === name && stored.model === model)
		.flatMap(({ circuit }) => statusOf(circuit, state.now).until ?? []);
	return waitsUntil.length > 0
		? `Next try: ${utcTime(Math.max(...waitsUntil))}.`
		: 'Next try: with the next request.';
}

/** A row's last failure, whose message has the remedy, or why it was not called. */
function lineOf(row: RowSettings, response: ChainResponse): string {
	const { attempts, skipped } = response.result;
	const own = attempts.filter(({ provider }) => provider === row.name);
	const last = own.at(-1);
	if (last) {
		const status = last.http_status === null ? '' : `, HTTP ${last.http_status}`;
		const count = own.length > 1 ? `, after ${own.length} attempts` : '';
		const message = last.message?.replace(/(?<![.!?])$/, '.');
		return `${last.fail_reason}${status}${count}. ${message} ${nextTry(row, response)}`;
	}
	const skip = skipped.find(({ provider }) => provider === row.name);
	if (!skip) return 'not called.';
	const retry = skip.retry_at ? ` Next try: ${utcTime(skip.retry_at)}.` : '';
	return `${skip.reason}. ${skip.message}${retry}`;
}

/** The error for a request that no row answered: one line a row, and then the warnings. */
export function noAnswer(response: ChainResponse, rows: RowSettings[]): ExplainedError {
	const lines = rows.map(
		(row, index) => `${index + 1}. ${row.name} (${row.model}): ${lineOf(row, response)}`,
	);
	return new ExplainedError(
		'No provider in the chain gave a valid answer.',
		[...lines, ...response.result.warnings].map((line) => line.replace(/\s+/g, ' ')),
	);
}
