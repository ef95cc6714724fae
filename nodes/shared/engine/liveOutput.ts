import { textMessage, type Prompt } from '../chat/conversation';
import { mayBeRefusal } from '../validation/refusal';
import { needsWhole, type Rules } from '../validation/rules';

/** A longer overlap than this is found only when the model starts again from the very beginning. */
const LONGEST_OVERLAP = 2000;

const GO_ON =
	'Your answer was cut off there. Go on from that point: repeat its last five words exactly, then continue. Do not start again, and do not remark on this.';

const WORD_CHARACTER = /[\p{L}\p{N}]/u;
/** Scripts that put no space between words. */
const UNSPACED = /[\p{sc=Han}\p{sc=Hiragana}\p{sc=Katakana}\p{sc=Thai}\u3000-\u303f\uff00-\uffef]/u;
const NO_SPACE_BEFORE = /[\s.,;:!?)\]}%'’”…]/;

/** `next` less what it repeats of the end of `shown`, with a space if the joint needs one. */
export function continuation(shown: string, next: string): string {
	if (next.startsWith(shown)) return next.slice(shown.length);
	const earliest = Math.max(0, shown.length - Math.min(next.length, LONGEST_OVERLAP));
	for (let at = earliest; at < shown.length - 1; at++) {
		const before = shown.charAt(at - 1);
		const startsAWord = !WORD_CHARACTER.test(before) || UNSPACED.test(before);
		if (startsAWord && next.startsWith(shown.slice(at))) return next.slice(shown.length - at);
	}
	const joint = shown.slice(-1) + next.charAt(0);
	const isTight = !next || UNSPACED.test(joint) || NO_SPACE_BEFORE.test(next.charAt(0));
	return isTight || /\s/.test(joint) ? next : ` ${next}`;
}

/** The text that one request shows as it is written, across attempts. It cannot be taken back. */
export class LiveOutput {
	shown = '';
	/** Whether more than one attempt wrote it. */
	isContinued = false;
	readonly isWatched: boolean;
	/** What was shown before this attempt, and what the attempt has written. */
	private before = '';
	private written = '';
	private isFlowing = false;

	constructor(
		private readonly rules: Rules,
		private readonly onText?: (text: string) => void,
	) {
		this.isWatched = onText !== undefined && !needsWhole(rules);
	}

	/** Whether the latest attempt has shown anything. */
	get hasForwarded(): boolean {
		return this.shown.length > this.before.length;
	}

	/** Begins an attempt. If text was shown already, the row is asked to go on from it. */
	begin(prompt: Prompt): Prompt {
		[this.before, this.written, this.isFlowing] = [this.shown, '', false];
		if (!this.shown) return prompt;
		const turns = [textMessage('assistant', this.shown), textMessage('user', GO_ON)];
		return { ...prompt, messages: [...prompt.messages, ...turns] };
	}

	push(text: string): void {
		if (!this.isWatched) return;
		this.written += text;
		if (this.isFlowing) return this.show(text);
		const { before, written } = this;
		// While it matches the shown text, it may yet turn out to be an overlap.
		if (before.includes(written) || mayBeRefusal(written, this.rules)) return;
		this.isFlowing = true;
		this.show(before ? continuation(before, written) : written);
	}

	/** The attempt's reply is valid. Shows the rest of it, and returns the whole output. */
	finish(text: string): string {
		const { before, written, isFlowing } = this;
		this.isContinued = before !== '';
		if (!isFlowing) this.show(before ? continuation(before, text) : text);
		else if (text.startsWith(written)) this.show(text.slice(written.length));
		else {
			// What was shown has turned out to be reasoning, whose opening tag never came.
			this.isContinued = true;
			this.show(`\n\n${text}`);
		}
		return this.shown;
	}

	show(text: string): void {
		this.shown += text;
		if (text) this.onText?.(text);
	}
}
