import { LRUCache } from 'lru-cache';
import type { Reply } from './model';

/**
 * Whoever runs a tool loop hands a reply back without its signatures. n8n's agent also splits its
 * parallel calls and adds a key to their arguments. So we keep the reply, under its call ids, which
 * are ours and random. One that is gone, after a restart, is sent as another vendor's would be.
 */
const replies = new LRUCache<string, Reply>({
	maxSize: 16 * 1024 * 1024,
	ttl: 24 * 3600 * 1000,
});

export function rememberReply(reply: Reply): void {
	if (reply.toolCalls.length === 0) return;
	const size = JSON.stringify(reply).length * 2;
	for (const { id } of reply.toolCalls) replies.set(id, reply, { size });
}

export const recallReply = (callId: string): Reply | undefined => replies.get(callId);
