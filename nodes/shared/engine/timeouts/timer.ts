import { seconds } from '../../base/text';
import type { AttemptTimeout } from './deadline';
import type { Failure } from '../failures';
import type { Delta } from '../model';

/** The time limits of one attempt. `attempt` feeds it the model's events, and asks it when to stop. */
export interface AttemptTimer {
	/** How long until it wants to be asked again. Zero means that the time is up. */
	check(): number;
	progress(delta: Delta): void;
	/** The call is over. Returns true if the row answered, but is slow for everyone. */
	end(how: 'answered' | 'timedOut' | 'failed'): boolean;
	/** Why the time was up. */
	failure(): Failure;
}

/** Version 1's rule: one limit for the whole reply. */
export function replyTimer({ ms, limit, isFair }: AttemptTimeout): AttemptTimer {
	let checks = 0;
	return {
		check: () => (checks++ === 0 ? ms : 0),
		progress() {},
		end: () => false,
		failure: () => ({
			reason: 'timeout',
			message: `No whole reply came within ${seconds(ms)}, which is ${limit ?? 'the timeout per attempt (timeoutSeconds)'}. Raise it if the model needs longer.`,
			...(!isFair && { outcome: 'ignored' }),
		}),
	};
}
