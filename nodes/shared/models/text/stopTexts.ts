import type { Reply } from '../../chat/model';

/** The start of the stop text that is complete first, as a model would meet it. Else Infinity. */
export function firstStopIn(text: string, stop: string[]): number {
	const [first] = stop
		.map((one) => ({ at: text.indexOf(one), length: one.length }))
		.filter(({ at }) => at !== -1)
		.sort((a, b) => a.at + a.length - (b.at + b.length) || a.at - b.at);
	return first?.at ?? Infinity;
}

/** The Responses API has no stop texts, and other servers refuse or ignore them. So we cut too. */
export function cutAtStop(reply: Reply, stop: string[]): Reply {
	const at = firstStopIn(reply.text, stop);
	if (at === Infinity) return reply;
	const [stopText] = stop.filter((one) => reply.text.startsWith(one, at)).sort();
	return { text: reply.text.slice(0, at).trimEnd(), toolCalls: [], stopText };
}
