import type { CHAIN_OPTIONS } from '../options/chain';
import type { Resolved } from '../options/option';

/** The chain's options, with every default applied. */
export type Policy = Resolved<typeof CHAIN_OPTIONS> & { chainName: string };

export const isDrill = (policy: Policy): boolean => policy.simulateFailure.length > 0;

/** How long an answer is of use to either cache. */
export const cacheLifeMs = (policy: Policy): number =>
	Math.max(policy.cacheWindowMs, policy.freshCacheMs);
