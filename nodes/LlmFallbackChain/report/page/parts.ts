import { meaningOf, type Cause } from '../../../shared/health/health';
import { groupBy } from '../../../shared/stores/stats';
import type { Report } from '../status';
import type { Filter } from '../view';
import { markup, type Content, type Html } from './html';

export type Tone = 'bad' | 'warn' | 'good' | 'quiet';

export const quiet = (text: Content): Html => markup`<p class="quiet">${text}</p>`;

export const badge = (tone: Tone, text: string): Html =>
	markup`<span class="badge ${tone}">${text}</span>`;

export const section = (title: string, body: Content): Html =>
	markup`<section><h2>${title}</h2>${body}</section>`;

export const folded = (title: Content, body: Content, isOpen = false): Html =>
	markup`<details${isOpen && markup` open`}><summary>${title}</summary>${body}</details>`;

/** A line with something at each end, and a note under it. */
export const entry = (left: Content, right: Content, note?: Content): Html =>
	markup`<span class="spread"><span>${left}</span><span>${right}</span></span>${note && markup`<span class="quiet">${note}</span>`}`;

/** The first lines, and the others a click away. */
export function list(lines: Html[], shown = Infinity): Html {
	const items = (some: Html[]) =>
		markup`<ul class="lines">${some.map((line) => markup`<li>${line}</li>`)}</ul>`;
	if (lines.length <= shown + 1) return items(lines);
	const more = markup`<span class="quiet">${lines.length - shown} more</span>`;
	return items([...lines.slice(0, shown), folded(more, items(lines.slice(shown)))]);
}

/** Each cell carries its heading, which a narrow screen shows in place of the row of headings. */
export function table(headings: string[], rows: Content[][]): Html {
	const cell = (text: Content, at: number) =>
		markup`<td data-heading="${headings[at]}">${text}</td>`;
	return markup`<table>
		<thead><tr>${headings.map((heading) => markup`<th>${heading}</th>`)}</tr></thead>
		<tbody>${rows.map((cells) => markup`<tr>${cells.map(cell)}</tr>`)}</tbody>
	</table>`;
}

/** A link to the same page with its filter changed, or only the text where no link would work. */
export function link({ view: { filter } }: Report, change: Filter, text: Content): Html {
	if (!filter) return markup`${text}`;
	const given = Object.entries({ ...filter, ...change }).filter(([, value]) => value);
	return markup`<a href="?${new URLSearchParams(given).toString()}">${text}</a>`;
}

export const nameOf = ({ status }: Report, chain: string): string =>
	status.chains.find((line) => line.chain === chain)?.name ?? chain;

export const chainLink = (report: Report, chain: string): Html =>
	report.view.chain
		? markup`${nameOf(report, chain)}`
		: link(report, { chain }, nameOf(report, chain));

/** Those of the parts that are there, with a dot between them. */
export const dotted = (parts: Content[]): Content =>
	parts.filter(Boolean).map((part, index) => [index > 0 && ' · ', part]);

/** "openai, gemini: the provider cannot be reached", once for each cause. */
export const byCause = (failures: Array<{ provider: string; cause: Cause }>): string[] =>
	groupBy(failures, ({ cause }) => cause).map(([cause, own]) => {
		const rows = new Set(own.map(({ provider }) => provider));
		return `${[...rows].join(', ')}: ${meaningOf(cause)}`;
	});
