import { anyOf, withoutHalfCharacter } from '../../base/text';
import { stopTextsOf, type Prompt } from '../../chat/conversation';
import { keySpellings } from '../../outbound/secrets';
import { errorInText } from '../errors/errorAsText';
import { BOX_TOKENS, END_TOKENS, TOOL_CALL_TOKENS } from './markup';
import { CLOSINGS, Preamble } from './reasoning';
import { firstStopIn } from './stopTexts';
import { BARE_CALL_STARTS } from './toolCallAsText';

/** Texts that must not be shown, nor any start of them that a later chunk may complete. */
class Forbidden {
	private readonly pattern: RegExp;
	private readonly texts: string[];
	private readonly longest: number;

	/** Stop texts count only in their own letter case. */
	constructor(
		texts: string[],
		private readonly stop: string[],
	) {
		this.pattern = new RegExp(anyOf(texts), 'i');
		this.texts = [...texts, ...stop].map((text) => text.toUpperCase());
		this.longest = Math.max(...this.texts.map((text) => text.length));
	}

	/** Where the first of them starts, or Infinity. */
	findIn(text: string): number {
		return Math.min(this.pattern.exec(text)?.index ?? Infinity, firstStopIn(text, this.stop));
	}

	/** The text without an ending that may be the start of one of them. */
	safePartOf(text: string): string {
		for (let at = Math.max(0, text.length - this.longest); at < text.length; at++) {
			const ending = text.slice(at).toUpperCase();
			if (this.texts.some((whole) => whole.startsWith(ending))) return text.slice(0, at);
		}
		return text;
	}
}

const MARKUP = [...CLOSINGS, ...END_TOKENS, ...BOX_TOKENS, ...TOOL_CALL_TOKENS];

/** Turns a stream's raw text into text that may be shown. What it holds back comes with the reply. */
export class VisibleText {
	private readonly preamble: Preamble;
	private readonly forbidden: Forbidden;
	/** Shown only if more text follows, since the reply is trimmed. */
	private spaces = '';
	private undecided = '';
	/** Only the whole reply tells what becomes of a tag or a token, so the rest waits for it. */
	private isStopped = false;
	private isFirst = true;
	/** An answer that starts with one of these is held whole. */
	private readonly heldStarts: string[];

	constructor(keys: string[], prompt: Prompt) {
		this.preamble = new Preamble(prompt);
		this.heldStarts = prompt.tools.length > 0 ? BARE_CALL_STARTS : [];
		this.forbidden = new Forbidden([...MARKUP, ...keySpellings(keys)], stopTextsOf(prompt));
	}

	/**
	 * The text that can be shown now. All that it returns, joined, is the start of the reply's text,
	 * unless a closing tag without an opening one later turns it into reasoning.
	 */
	push(delta: string): string {
		if (this.isStopped) return '';
		const text = this.undecided + this.preamble.push(delta);
		if (this.isFirst && this.heldStarts.some((start) => start.startsWith(text))) {
			this.undecided = text;
			return '';
		}
		const at = this.isFirst && this.mayBeNoAnswer(text) ? 0 : this.forbidden.findIn(text);
		this.isFirst &&= text === '';
		this.isStopped = at !== Infinity;
		const safe = withoutHalfCharacter(this.forbidden.safePartOf(text.slice(0, at)));
		this.undecided = text.slice(safe.length);

		const words = safe.trimEnd();
		const shown = words && this.spaces + words;
		this.spaces = (words ? '' : this.spaces) + safe.slice(words.length);
		return shown;
	}

	/** A gateway's error notice comes in one piece, so the first piece is enough to spot it. */
	private mayBeNoAnswer(first: string): boolean {
		return this.heldStarts.some((start) => first.startsWith(start)) || Boolean(errorInText(first));
	}
}
