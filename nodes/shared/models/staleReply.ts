/** How our endpoint marks an earlier answer, so that a chain in front of it takes it for none. */

import type { Failure } from '../chat/failures';

export const STATUS_HEADER = 'x-llm-chain-status';

/** The id is marked too, since n8n's chat models pass on a reply's id but no header. */
export const staleId = (requestId: string): string => `stale-${requestId}`;

/** A protocol puts a prefix of its own before the id, such as "chatcmpl-". */
export const isStaleId = (id: string): boolean => /^[a-z]+[-_]stale-/.test(id);

export const STALE_REPLY: Failure = {
	reason: 'server_error',
	message:
		"The endpoint sent an earlier answer, marked as stale, since none of its own providers answered. Look at that endpoint's executions.",
};
