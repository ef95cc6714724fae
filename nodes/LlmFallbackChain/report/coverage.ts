import type { Settings } from '../../shared/settings/settings';
import { dayAndTime } from './format';
import type { Log } from './stored';

/** Postgres's log cannot vanish unnoticed, so its start needs no warning. */
const AT_THE_START = {
	memory: 'The memory store begins again at every restart. Set Store to Embedded to keep its log.',
	embedded:
		"That is when the embedded store's file was made. If this moves with every restart, keep n8n's folder on a volume.",
	postgres: undefined,
};

/** The time from which the log is whole, and a warning for each gap in the period before it. */
export function coverageOf(
	{ stats: { startedAt, droppedUpTo = 0 }, from }: Log,
	deletions: Array<{ chain: string; upTo: number }>,
	store?: Settings['store'],
): { from: number; warnings: string[] } {
	const gaps = [
		{ upTo: startedAt, why: store && AT_THE_START[store] },
		{
			upTo: droppedUpTo,
			why: 'The store has dropped older requests to stay within its size. Postgres has no such limit.',
		},
		...deletions.map(({ chain, upTo }) => ({
			upTo,
			why: `Older requests of "${chain}" have been deleted. To keep more, raise Log Retention (in Options) on the node that answers.`,
		})),
	].filter(({ upTo }) => upTo > from);
	return {
		from: Math.max(from, ...gaps.map(({ upTo }) => upTo)),
		warnings: gaps.flatMap(({ upTo, why }) =>
			why ? `The figures cover only the time since ${dayAndTime(upTo)} UTC. ${why}` : [],
		),
	};
}
