import type { Stats } from '../../shared/stores/stats';
import { utc } from './format';

/** The time from which the log is whole, and a warning for each gap in the period before it. */
export function coverageOf(
	{ droppedUpTo = -Infinity }: Stats,
	deletions: Array<{ chain: string; upTo: number }>,
	periodFrom: number,
): { from: number; warnings: string[] } {
	const gaps = [
		{
			upTo: droppedUpTo,
			warning: () =>
				`The store has dropped the requests up to ${utc(droppedUpTo)} to stay within its size, so the figures leave them out. Postgres has no such limit.`,
		},
		...deletions.map(({ chain, upTo }) => ({
			upTo,
			warning: () =>
				`The requests of "${chain}" up to ${utc(upTo)} have been deleted, so the figures leave them out. To keep more, raise Log Retention (in Options) on the node that answers.`,
		})),
	].filter(({ upTo }) => upTo > periodFrom);
	return {
		from: Math.max(periodFrom, ...gaps.map(({ upTo }) => upTo)),
		warnings: gaps.map(({ warning }) => warning()),
	};
}
