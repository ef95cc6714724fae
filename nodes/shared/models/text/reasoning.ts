import { anyOf } from '../../base/text';
import { parseJson } from '../../base/json';
import { searchableText, type Prompt } from '../../chat/conversation';
import { findOutsideCode, isMention, REASONING_BLOCKS, START_TOKENS } from './markup';

const OPENINGS = REASONING_BLOCKS.map(([opening]) => opening);
export const CLOSINGS = REASONING_BLOCKS.map(([, closing]) => closing);

/** gpt-oss on a server that drops special tokens: "analysisThey ask…assistantfinalYes". */
const BARE_OPENING = 'analysis';
const BARE_CLOSING = 'assistantfinal';
const BARE_REASONING = /^analysis[^\s\p{P}]/u;

const LEADING = [...OPENINGS, ...CLOSINGS, ...START_TOKENS, BARE_CLOSING];
const LEADING_MARKUP = new RegExp(`^${anyOf(LEADING)}`, 'i');
/** Also with attributes, as an answer in XML has them. */
const OPENING = new RegExp(anyOf(OPENINGS).replaceAll('>', '[> ]'), 'i');
const CLOSING = new RegExp(anyOf(CLOSINGS), 'i');

/** People also ask for this tag, as a part of the answer that they mean to read. */
const ORDINARY_TAG = /<reasoning>/i;

/** Reasoning may quote its own closing tag, so the two characters before that tag count. */
const QUOTE_LENGTH = 2;
const BLOCK_ENDS = new Map(
	REASONING_BLOCKS.map(([opening, closing]) => [
		opening.toLowerCase(),
		new RegExp(`(?<![\\s(]["'\`])${anyOf([closing])}`, 'gi'),
	]),
);
const LONGEST = Math.max(...LEADING.map((markup) => markup.length));

const mayBecomeMarkup = (text: string): boolean =>
	text.length < LONGEST &&
	(BARE_OPENING.startsWith(text) ||
		LEADING.some((markup) => markup.toLowerCase().startsWith(text.toLowerCase())));

/** Skips the reasoning blocks and start tokens before an answer, whole or chunk by chunk. */
export class Preamble {
	hadReasoning = false;
	private state: 'start' | 'bareReasoning' | 'answer' = 'start';
	private blockEnd?: RegExp;
	private rest = '';

	constructor(private readonly prompt: Prompt) {}

	/** Returns the part of `delta`, and of what was held before, that is known to follow the preamble. */
	push(delta: string): string {
		if (this.state === 'answer') return delta;
		this.rest += delta;
		while (this.state === 'start' && this.skipBlock()) {
			this.rest = this.rest.trimStart();
			const [markup] = LEADING_MARKUP.exec(this.rest) ?? [];
			if (markup && this.isAskedFor(markup)) return this.startAnswer();
			if (markup) this.enter(markup);
			else if (mayBecomeMarkup(this.rest)) break;
			else if (BARE_REASONING.test(this.rest)) this.state = 'bareReasoning';
			else return this.startAnswer();
		}
		return '';
	}

	/** What was held, now that no more follows. Reasoning that never ends leaves no answer. */
	end(): string {
		if (this.blockEnd) return '';
		const at = this.state === 'bareReasoning' ? this.rest.indexOf(BARE_CLOSING) : -1;
		return at === -1 ? this.rest : this.rest.slice(at + BARE_CLOSING.length);
	}

	private isAskedFor(markup: string): boolean {
		return ORDINARY_TAG.test(markup) && ORDINARY_TAG.test(searchableText(this.prompt));
	}

	private enter(markup: string): void {
		this.blockEnd = BLOCK_ENDS.get(markup.toLowerCase());
		this.rest = this.rest.slice(markup.length - (this.blockEnd ? QUOTE_LENGTH : 0));
	}

	/** False while a block is still open. */
	private skipBlock(): boolean {
		if (!this.blockEnd) return true;
		this.blockEnd.lastIndex = QUOTE_LENGTH;
		if (!this.blockEnd.test(this.rest)) {
			this.rest = this.rest.slice(-LONGEST - QUOTE_LENGTH);
			return false;
		}
		this.rest = this.rest.slice(this.blockEnd.lastIndex);
		this.blockEnd = undefined;
		this.hadReasoning = true;
		return true;
	}

	private startAnswer(): string {
		const answer = this.rest;
		this.rest = '';
		this.state = 'answer';
		return answer;
	}
}

/** Some chat templates put the opening tag in the prompt, so that the reply has only the closing one. */
function afterLoneClosing(text: string): string {
	const tag = findOutsideCode(text, CLOSING).find((match) => !isMention(text, match));
	if (!tag || parseJson(text) !== undefined) return text;
	const isOpened = OPENING.test(text.slice(0, tag.index));
	return isOpened ? text : text.slice(tag.index + tag[0].length);
}

/** Removes the reasoning that self-hosted models leave in the text of their answer. */
export function withoutReasoning(reply: string, prompt: Prompt): string {
	const preamble = new Preamble(prompt);
	const text = preamble.push(reply) + preamble.end();
	return (preamble.hadReasoning ? text : afterLoneClosing(text)).trim();
}
