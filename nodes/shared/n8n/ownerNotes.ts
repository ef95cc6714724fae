import { lastAttempts } from '../alerts/compose';
import type { Result } from '../engine/result';

function headline({ status, cached, final_provider: row, model }: Result): string[] {
	if (status === 'invalid') return [];
	if (status === 'degraded') return ['No row answered.'];
	const source = `${row} (${model})`;
	if (status === 'stale') return [`No row answered. The stale answer is from ${source}.`];
	return [`${cached ? 'From the cache, first answered' : 'Answered'} by ${source}.`];
}

/** For the owner alone: who answered, each row's last failure, and the alerts that were raised. */
export const ownerNotes = (result: Result): string[] => [
	...headline(result),
	...lastAttempts({ attempts: result.attempts.filter(({ fail_reason }) => fail_reason) }).map(
		({ provider, fail_reason, message }) => `${provider} failed (${fail_reason}): ${message}`,
	),
	...result.skipped.map(
		({ provider, reason, message }) => `${provider} was skipped (${reason}): ${message}`,
	),
	...result.alerts.map(({ text }) => `Alert: ${text.split('\n')[0]}`),
];
