import { withoutHalfCharacter } from '../../base/text';
import type { Reply } from '../../chat/model';

/** The start of the stop text that is complete first, as a model would meet it. Else Infinity. */
function firstStopIn(text: string, stop: string[]): number {
	const [first] = stop
		.map((one) => ({ at: text.indexOf(one), length: one.length }))
		.filter(({ at }) => at !== -1)
		.sort((a, b) => a.at + a.length - (b.at + b.length) || a.at - b.at);
	return first?.at ?? Infinity;
}

/** The Responses API has no stop texts, and other servers refuse or ignore them. So we cut too. */
export function cutAtStop(reply: Reply, stop: string[]): Reply {
	const at = firstStopIn(reply.text, stop);
	return at === Infinity ? reply : { text: reply.text.slice(0, at).trimEnd(), toolCalls: [] };
}

/** The same cut, for text that comes in pieces. */
export class TextBeforeStop {
	private held = '';
	private hasStopped = false;
	private readonly heldLength: number;

	constructor(private readonly stop: string[]) {
		this.heldLength = Math.max(1, ...stop.map((one) => one.length)) - 1;
	}

	/** What can be shown now. The end is held back, since a stop text may be beginning there. */
	push(delta: string): string {
		if (this.stop.length === 0) return delta;
		if (this.hasStopped || !delta) return '';
		const text = this.held + delta;
		const at = firstStopIn(text, this.stop);
		this.hasStopped = at !== Infinity;
		const safe = text.slice(0, this.hasStopped ? at : Math.max(0, text.length - this.heldLength));
		const shown = withoutHalfCharacter(safe).trimEnd();
		this.held = text.slice(shown.length);
		return shown;
	}
}
