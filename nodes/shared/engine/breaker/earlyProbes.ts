import { hash } from 'node:crypto';
import { hasHappened } from '../../base/clock';
import { cellOf } from '../cells';
import type { Policy } from '../policy';
import type { CellStore } from '../store';

const SAME_PROMPT_EVERY_MS = 5000;
/** So many early probes in a period, for each caller and for the whole chain. */
const ALLOWANCE = { periodMs: 30_000, perCaller: 6, perChain: 60 };
const HASH_LENGTH = 8;

interface EarlyProbe {
	at: number;
	caller: string;
	prompt: string;
}

/** The recent probes with this one added, or the same list if it is over the allowance. */
function withProbe(probes: EarlyProbe[] | undefined, probe: EarlyProbe): EarlyProbe[] | undefined {
	const { at: now, caller, prompt } = probe;
	const recent = (probes ?? []).filter(
		({ at }) => now - at < ALLOWANCE.periodMs && hasHappened(at, now),
	);
	const own = recent.filter((one) => one.caller === caller);
	const isRepeat = own.some((one) => one.prompt === prompt && now - one.at < SAME_PROMPT_EVERY_MS);
	const isUsedUp = own.length >= ALLOWANCE.perCaller || recent.length >= ALLOWANCE.perChain;
	return isRepeat || isUsedUp ? probes : [...recent, probe];
}

/**
 * Whether a request may probe open circuits before their cooldown ends. The allowance is by caller
 * and by prompt, so that prompts which crash every row cannot keep everyone else out.
 */
export async function claimEarlyProbe(
	store: CellStore,
	{ chainName, cacheScope }: Policy,
	promptHash: string,
): Promise<boolean> {
	const caller = hash('sha256', cacheScope || '').slice(0, HASH_LENGTH);
	const prompt = promptHash.slice(0, HASH_LENGTH);
	const { before, after } = await store.update(
		cellOf<EarlyProbe[]>(chainName, 'earlyProbes'),
		(probes, at) => withProbe(probes, { at, caller, prompt }),
	);
	return after !== before;
}
