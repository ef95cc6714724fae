/** Notices a batch whose questions come one by one, as from a loop or a busy endpoint. */

import { LRUCache } from 'lru-cache';
import { digest } from '../../base/digest';
import type { Prompt } from '../../chat/conversation';
import type { ResolvedRequest } from '../resolvedRequest';

/** How long a provider keeps a marked prompt after its last use. */
const CACHE_LIFE_MS = 5 * 60_000;
/** Writing to the cache costs a quarter more, which is lost if no further question comes. */
const ANSWERS_THAT_MAKE_A_BATCH = 2;

/** Undefined for a request whose marks do not depend on earlier ones. */
function keyOf({ policy, prompt }: ResolvedRequest): string | undefined {
	if (policy.promptCaching === 'off' || prompt.reuse === 'all') return undefined;
	const { system, tools } = prompt;
	if (!system && tools.length === 0) return undefined;
	return digest([policy.chainName, system, tools]);
}

export class Batches {
	private readonly runs = new LRUCache<string, { answers: number; at: number }>({ max: 1000 });

	/** The request's prompt, which says so if its system text keeps coming. */
	promptOf(request: ResolvedRequest, now: number): Prompt {
		const key = keyOf(request);
		const isBatch = key && this.answersTo(key, now) >= ANSWERS_THAT_MAKE_A_BATCH;
		return isBatch ? { ...request.prompt, reuse: 'system' } : request.prompt;
	}

	/** Answers count and requests do not, since calls that start together cannot read each other's cache. */
	recordAnswer(request: ResolvedRequest, now: number): void {
		const key = keyOf(request);
		if (key) this.runs.set(key, { answers: this.answersTo(key, now) + 1, at: now });
	}

	private answersTo(key: string, now: number): number {
		const run = this.runs.get(key);
		return run && now - run.at < CACHE_LIFE_MS ? run.answers : 0;
	}
}
