/** How our endpoint marks an earlier answer, so that a chain in front of it takes it for none. */

import type { Failure } from '../chat/failures';

export const STATUS_HEADER = 'x-llm-chain-status';

/** A stale completion's id begins so, since n8n's chat models pass on its id but no header. */
export const STALE_ID_PREFIX = 'chatcmpl-stale-';

export const STALE_REPLY: Failure = {
	reason: 'server_error',
	message:
		"The endpoint sent an earlier answer, marked as stale, since none of its own providers answered. Look at that endpoint's executions.",
};
