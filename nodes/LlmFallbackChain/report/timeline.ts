import { BUCKETS, type RequestCount, type Stats } from '../../shared/stores/stats';
import { utc, whole } from './format';
import { markup, type Html } from './html';
import { isLive, sumOf } from './summary';

const ROW_COLOURS = 6;

interface Series {
	label: string;
	colour: string;
	lines: RequestCount[];
}

function seriesOf(requests: RequestCount[], rowNames: string[]): Series[] {
	const series = (label: string, colour: string, test: (line: RequestCount) => boolean) => ({
		label,
		colour,
		lines: requests.filter(test),
	});
	return [
		...rowNames.map((name, index) =>
			series(name, `row${index % ROW_COLOURS}`, (line) => isLive(line) && line.provider === name),
		),
		series('fresh cache', 'cached', (line) => line.cached),
		series('stale', 'stale', (line) => line.status === 'stale'),
		series('degraded', 'degraded', (line) => line.status === 'degraded'),
	].filter(({ lines }) => lines.length > 0);
}

/** Stacked bars of plain elements, so that the labels stay readable at any width. */
export function timeline({ requests, now }: Stats, rowNames: string[], periodMs: number): Html {
	const allSeries = seriesOf(requests, rowNames);
	const countIn = (lines: RequestCount[], bucket: number) =>
		sumOf(lines.filter((line) => line.bucket === bucket));
	const buckets = [...Array(BUCKETS).keys()];
	const tallest = Math.max(...buckets.map((bucket) => countIn(requests, bucket)));
	const startOf = (bucket: number) => now - periodMs + (bucket * periodMs) / BUCKETS;

	const bar = (bucket: number) =>
		allSeries.map(({ label, colour, lines }) => {
			const count = countIn(lines, bucket);
			const title = `${label}: ${whole(count)} from ${utc(startOf(bucket))}`;
			const height = ((count / tallest) * 100).toFixed(2);
			return (
				count > 0 && markup`<i class="${colour}" style="height:${height}%" title="${title}"></i>`
			);
		});
	const key = ({ label, colour, lines }: Series) =>
		markup`<li><i class="${colour}"></i>${label} <b>${whole(sumOf(lines))}</b></li>`;

	return markup`
		<p class="axis">${whole(tallest)} ${tallest === 1 ? 'request' : 'requests'}</p>
		<div class="bars" role="img" aria-label="Requests over time, by who served them">
			${buckets.map((bucket) => markup`<div>${bar(bucket)}</div>`)}
		</div>
		<p class="axis"><span>${utc(startOf(0))}</span><span>${utc(now)}</span></p>
		<ul class="legend">${allSeries.map(key)}</ul>`;
}
