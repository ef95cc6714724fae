/** Keeps a conversation on one of the rows that share traffic, since only that row has it in its prompt cache. */

import { LRUCache } from 'lru-cache';
import { digest } from '../../base/digest';
import { isQuestion, partsOf, textOf, type Message } from '../../chat/conversation';
import type { Reply } from '../../chat/model';
import type { Draw } from './order';
import type { ResolvedRequest } from '../resolvedRequest';

/** In place of a row's name, once a request has gone on from there. */
const CONTINUED = true;

const sharesTraffic = ({ rows }: ResolvedRequest): boolean =>
	rows.some(({ weight }) => weight !== undefined);

const questionIn = (message?: Message): string => textOf(message?.parts ?? []).trim();

/** A conversation is known by its latest exchange, since a memory's window drops its beginning. */
function keyOf(chainName: string, before: Message[], reply?: Pick<Reply, 'text' | 'toolCalls'>) {
	const answer = reply?.toolCalls[0]?.id ?? reply?.text.trim() ?? '';
	return digest([chainName, questionIn(before.findLast(isQuestion)), answer]);
}

function keyOfRequest({ policy, prompt: { messages } }: ResolvedRequest): string {
	const at = messages.findLastIndex(({ role }) => role === 'assistant');
	const parts = messages[at]?.parts;
	if (!parts) return keyOf(policy.chainName, messages);
	const reply = { text: textOf(parts), toolCalls: partsOf('toolCall', parts) };
	return keyOf(policy.chainName, messages.slice(0, at), reply);
}

/** Every process draws the same numbers for a conversation that opens with these words. */
const drawByOpening =
	(opening: string): Draw =>
	({ name }) =>
		parseInt(digest([opening, name]).slice(0, 8), 16) / 2 ** 32;

export class Affinity {
	private readonly rows = new LRUCache<string, string | typeof CONTINUED>({ max: 5000 });

	/** A history that comes a second time is a set of examples, or a common greeting, and is shared out. */
	drawFor(request: ResolvedRequest, random: () => number): Draw {
		if (!sharesTraffic(request)) return random;
		const key = keyOfRequest(request);
		const known = this.rows.get(key);
		this.rows.set(key, CONTINUED);
		if (known === CONTINUED) return random;
		if (known) return ({ name }) => (name === known ? 1 : random());
		return drawByOpening(digest([questionIn(request.prompt.messages.find(isQuestion))]));
	}

	recordAnswer(request: ResolvedRequest, rowName: string, reply: Reply): void {
		if (!sharesTraffic(request)) return;
		this.rows.set(keyOf(request.policy.chainName, request.prompt.messages, reply), rowName);
	}
}
