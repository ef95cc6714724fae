import type { AlertEvent } from '../engine/result';

/** n8n leaves a value that equals its default out of a saved workflow. So these never change. */
export const DEFAULTS = {
	timeoutSeconds: 60,
	totalTimeoutSeconds: 180,
	retryBackoffMs: '1000, 3000',
	repairAttempts: 1,
	onRefusal: 'next' as const,
	failureThreshold: 3,
	cooldownSeconds: 300,
	rateLimitCooldownSeconds: 60,
	cacheWindowHours: 24,
	freshCacheSeconds: 0,
	degradedMessage: 'Sorry, the service is not available right now. Please try again shortly.',
	alertOn: ['stale', 'degraded'] as AlertEvent[],
	alertWindowSeconds: 300,
	postgresSchema: 'public',
	logText: true,
	retentionDays: 30,
	concurrency: 1,
	minChars: 1,
	api: 'chat' as const,
	store: 'memory' as const,
	slackAlerts: false,
	slackChannel: '#llm-alerts',
	periodHours: 24,
};

export const LIMITS = {
	rows: 20,
	promptMegabytes: 8,
	attachmentMegabytes: 32,
	schemaKilobytes: 256,
	schemaLevels: 64,
	listEntries: 1000,
	entryLength: 1000,
	nameLength: 200,
	/** A week: well within what a timer can hold. */
	seconds: 604_800,
};
