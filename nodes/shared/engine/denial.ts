import type { Skip } from './result';
import type { Setback } from './rows/nextStep';

/** Why a row is not called. Without a `setback`, the request does not come back to it. */
export interface Denial extends Pick<Skip, 'reason' | 'message'> {
	retryAt?: number;
	setback?: Setback;
}
