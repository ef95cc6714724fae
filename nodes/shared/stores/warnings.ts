import type { Purpose } from './storage';

/** What became of a request that could not be logged at once. */
const UNLOGGED = {
	held: 'This request is not logged yet: it waits in memory, and is written once the store takes it.',
	dropped: 'This request was not logged, as the buffer of unwritten requests is full.',
	lost: 'This request was not logged.',
};

export const BUDGET_IN_MEMORY =
	"The budget is counted in this process's memory: each worker may spend all of it, and a restart begins again at zero. For a budget that holds, set Store to Embedded or Postgres (in the library, pass sqlite or postgres).";

/** How one session fared with its database. */
export interface SessionState {
	purpose: Purpose;
	/** Why memory stood in, if it did. */
	problem?: string;
	log?: 'logged' | keyof typeof UNLOGGED;
	hasBudget?: boolean;
}

export function storeWarnings(name: string, state: SessionState): string[] {
	const { purpose, problem, log = 'lost', hasBudget } = state;
	if (problem === undefined) return [];
	const unavailable = `${name} is unavailable: ${problem}.`;
	if (purpose === 'inspection') {
		return [
			`${unavailable} The chain's circuits and figures cannot be read until it is back: these are only what this process remembers.`,
		];
	}
	const inMemory = `${unavailable} Circuits and answers were kept in memory.`;
	const budget = `Until the store is back, the budget counts the total that this process last read, if any, and its own calls. Other workers' calls are missing.`;
	return [
		log === 'logged' ? inMemory : `${inMemory} ${UNLOGGED[log]}`,
		...(hasBudget ? [budget] : []),
	];
}
