/** How one request is routed, with every default applied. */
export interface Policy {
	chainName: string;
	totalTimeoutMs: number;
	retryBackoffMs: number[];
	repairAttempts: number;
	onRefusal: 'next' | 'stop';
	failureThreshold: number;
	cooldownMs: number;
	rateLimitCooldownMs: number;
	staleWindowMs: number;
	freshWindowMs: number;
	/** Null when a scope was asked for and came out empty: the cache is then left alone. */
	cacheScope: string | null;
	degradedMessage: string;
	/** Names of rows that fail on purpose. Any makes the request a drill. */
	simulated: string[];
	logText: boolean;
	/** Zero keeps everything. */
	retentionMs: number;
}

export const isDrill = (policy: Policy): boolean => policy.simulated.length > 0;

/** How long an answer is of use to either cache. */
export const cacheLifeMs = (policy: Policy): number =>
	Math.max(policy.staleWindowMs, policy.freshWindowMs);
