import { BUCKETS } from '../../../shared/stores/stats';
import { dayAndTime, whole } from '../format';
import type { Report } from '../status';
import { startOfBucket } from '../stored';
import { sumOf } from '../summary';
import { markup, type Html } from './html';
import { OUTCOMES, swatch } from './requests';

/** Stacked bars of plain elements, so that the labels stay readable at any width. */
export function timeline(report: Report): Html {
	const { status, to } = report;
	const { requests } = report.stats;
	const series = Object.entries(OUTCOMES)
		.map(([outcome, { label }]) => ({
			outcome,
			label,
			lines: requests.filter((line) => line.outcome === outcome),
		}))
		.filter(({ lines }) => lines.length > 0);
	const countIn = (lines: typeof requests, bucket: number) =>
		sumOf(lines.filter((line) => line.bucket === bucket));
	const buckets = [...Array(BUCKETS).keys()];
	const tallest = Math.max(...buckets.map((bucket) => countIn(requests, bucket)));
	const startOf = (bucket: number) => startOfBucket(report, bucket);
	const isCovered = (bucket: number) =>
		startOf(bucket + 1) > Date.parse(status.covered_from) &&
		startOf(bucket) < Date.parse(status.covered_to);

	const bar = (bucket: number) =>
		series.map(({ outcome, label, lines }) => {
			const count = countIn(lines, bucket);
			const title = `${whole(count)} ${label}, from ${dayAndTime(startOf(bucket))}`;
			const height = ((count / tallest) * 100).toFixed(2);
			return (
				count > 0 && markup`<i class="${outcome}" style="height:${height}%" title="${title}"></i>`
			);
		});

	return markup`
		<ul class="legend">${series.map(({ outcome, label, lines }) => markup`<li>${swatch(outcome)}<b>${whole(sumOf(lines))}</b> ${label}</li>`)}</ul>
		<div class="bars" role="img" aria-label="Requests over time, by how they ended">
			${buckets.map((bucket) => markup`<div${!isCovered(bucket) && markup` class="uncovered" title="Not in the log"`}>${bar(bucket)}</div>`)}
		</div>
		<p class="axis spread quiet"><span>${dayAndTime(startOf(0))}</span><span>${dayAndTime(to)}</span></p>`;
}
