/**
 * Signed reasoning is tied to all that came before it, which a memory may have trimmed since. Only
 * the current tool loop needs it. But a prompt cache holds the earlier loops as they were first
 * sent, so a row that is marked for caching gets them in that form while nothing before them has changed.
 */

import { createHash } from 'node:crypto';
import { withoutMark } from '../../chat/cacheMarks';
import { isQuestion, type Message, type Prompt } from '../../chat/conversation';

export interface History {
	messages: Message[];
	/** Stands for the whole prompt, as the `follows` of the message that answers it. */
	digest?: () => string;
}

export function withEarlierLoops(prompt: Prompt, keepsUnchanged: boolean): History {
	const { system, tools, messages } = prompt;
	const loopStart = messages.findLastIndex(isQuestion);
	if (!keepsUnchanged || tools.length === 0) {
		return {
			messages: messages.map((one, at) =>
				at > loopStart || !one.native ? one : { ...one, native: undefined },
			),
		};
	}

	const soFar = createHash('sha256').update(JSON.stringify([system, tools]));
	const kept: Message[] = [];
	let hashedCount = 0;

	/** Of the messages kept so far. They are hashed only when it is asked for, since they may be long. */
	function digest(): string {
		for (const { role, parts, native } of kept.slice(hashedCount)) {
			soFar.update(JSON.stringify([role, parts.map(withoutMark), Boolean(native)]));
		}
		hashedCount = kept.length;
		return soFar.copy().digest('hex');
	}

	for (const [at, message] of messages.entries()) {
		const { role, parts, native } = message;
		const isKept = native && (at > loopStart || native.follows === digest());
		kept.push(isKept ? message : { role, parts });
	}
	return { messages: kept, digest };
}
