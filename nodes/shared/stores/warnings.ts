/** What became of a request's line in the log. */
export type Fate = 'logged' | 'held' | 'dropped' | 'refused' | 'nowhere';

const FATES: Record<Fate, string> = {
	logged: '',
	held: 'This request is not logged yet: it waits in memory, and is written once Postgres takes it.',
	dropped: 'This request was not logged, as the buffer of unwritten requests is full.',
	refused: 'This request was not logged.',
	nowhere: 'This request was not logged.',
};

export const BUDGET_IN_MEMORY =
	"The daily budget is counted in this process's memory: each worker may spend all of it, and a restart begins again at zero. Set Store to Postgres for one budget that holds.";

export const BUDGET_WITHOUT_DATABASE =
	"Until Postgres is back, the daily budget counts the total that this process last read, if any, and its own calls. Other workers' calls are missing.";

/** `problem` made the request use memory, and `logProblem` kept it out of the log. */
export function requestWarning(fate: Fate, problem?: string, logProblem?: string): string[] {
	if (fate === 'refused')
		return [`Postgres refused this request's data: ${logProblem}. ${FATES[fate]}`];
	const cause = problem ?? logProblem;
	if (cause === undefined) return [];
	const inMemory = 'Circuits and answers were kept in memory.';
	return [`Postgres is unavailable: ${cause}. ${inMemory} ${FATES[fate]}`.trim()];
}

export function inspectionWarning(problem: string | undefined, held: number): string[] {
	if (problem !== undefined)
		return [
			`Postgres is unavailable: ${problem}. The chain's circuits and figures cannot be read until it is back: these are only what this process remembers.`,
		];
	return held > 0 ? [`Requests of this process that are not in the log yet: ${held}.`] : [];
}
