import { cost, duration, percent, whole } from './format';
import { markup, type Html } from './html';
import type { ChainStatus } from './summary';

/** Each cell carries its heading, which a narrow screen shows in place of the row of headings. */
function table(headings: string[], rows: string[][]): Html {
	const cell = (text: string, at: number) =>
		markup`<td data-heading="${headings[at]}">${text}</td>`;
	return markup`
		<table>
			<thead><tr>${headings.map((heading) => markup`<th>${heading}</th>`)}</tr></thead>
			<tbody>${rows.map((cells) => markup`<tr>${cells.map(cell)}</tr>`)}</tbody>
		</table>`;
}

export const rowTable = ({ providers }: ChainStatus): Html =>
	table(
		['Row', 'Served', 'Calls', 'Failed', 'First token', 'Tokens in', 'Tokens out', 'Cost'],
		providers.map(({ provider, share, calls, answered, first_token_ms, usage }) => [
			provider,
			percent(share),
			...[calls, calls - answered].map(whole),
			duration(first_token_ms.p50),
			...[usage.input_tokens, usage.output_tokens].map(whole),
			cost(usage),
		]),
	);

export const beyondPrimaryTable = ({ beyond_primary: { failover, repair } }: ChainStatus): Html =>
	table(
		['Spent on', 'Calls', 'Cost'],
		Object.entries({ Failover: failover, Repairs: repair }).map(([name, { calls, usage }]) => [
			name,
			whole(calls),
			cost(usage),
		]),
	);

export const callerTable = ({ callers }: ChainStatus): Html =>
	table(
		['Caller', 'Requests', 'Calls', 'Cost'],
		callers.map(({ caller, requests, calls, usage }) => [
			caller ?? '(no scope)',
			...[requests, calls].map(whole),
			cost(usage),
		]),
	);

export const chainTable = ({ chains }: ChainStatus): Html =>
	table(
		['Chain', 'Requests', 'By the primary', 'Stale', 'Degraded', 'Cost'],
		chains.map(({ chain, requests, primary_hit_rate, stale, degraded, usage }) => [
			chain,
			whole(requests),
			percent(primary_hit_rate),
			...[stale, degraded].map(whole),
			cost(usage),
		]),
	);
