/**
 * How a row goes on from text that a person has already seen. It is given the end of that text,
 * the anchor, and asked to begin with it. What follows the anchor is then the rest, to the
 * character, so no overlap or space is ever guessed.
 */

import { bordersOfEndings } from '../../base/borders';
import { estimateTokens } from '../../base/text';

/** In characters. A longer anchor is harder to copy, and a shorter one may be matched by chance. */
const USUAL_ANCHOR = 48;
const SHORTEST_ANCHOR = 16;
const LONGEST_SEARCH = 16_000;

/** The anchor comes last and unquoted, since a model would copy the quotes too. */
const GO_ON =
	'Your answer was cut off. Write the rest of it. Begin your reply with the text below, which is how your answer ends so far. Copy it character for character, with its spaces, line breaks and Markdown, and carry straight on from its last character, even in mid-word. Put nothing before it, do not reopen a code block, and do not remark on the cut.';

const ELLIPSIS = /^(?:\.{3}|…|\[(?:\.{3}|…)\])\s*/;
const OPENING_FENCE = /^(?:```+|~~~+)[\w+#-]*[ \t]*\r?\n\s*/;
const FENCE_LINE = /^[ \t]*(?:```|~~~)/gm;
const BOLD = /\*\*(?!\s)([^*\n]+)\*\*/g;
/** Where an anchor may start: at a word, or else at any letter, since some scripts have no spaces. */
const STARTS = [/(\S) (?=\S)/gu, /(\S)(?=[^\s\p{M}])/gu];

const endsInCode = (text: string): boolean => (text.match(FENCE_LINE)?.length ?? 0) % 2 === 1;

/**
 * An ending that a reply can begin with only by copying it, even in a list of zeros or a refrain.
 * It does not end as it starts, so a shorter repeat cannot pass for it. It starts in mid-line, and
 * not after the character that the text ends with, so a text that repeats itself cannot go on with it.
 */
function anchorOf(text: string): string {
	const tail = text.slice(-LONGEST_SEARCH);
	const borders = bordersOfEndings(tail);
	const [atWord, atLetter] = STARTS.map((pattern) => {
		const lengths = [...tail.matchAll(pattern)]
			.filter(([, before = '']) => !tail.endsWith(before))
			.map(({ index, 0: before }) => tail.length - index - before.length)
			.filter((length) => length >= SHORTEST_ANCHOR && borders[length] === 0);
		return lengths.findLast((length) => length >= USUAL_ANCHOR) ?? lengths[0];
	});
	const length = atWord && atWord <= 2 * USUAL_ANCHOR ? atWord : (atLetter ?? atWord);
	return length ? tail.slice(-length) : text.trimStart();
}

/** What to show after an unfinished answer, so that an error below it is not read as part of it. */
export const breakAfter = (shown: string): string => (endsInCode(shown) ? '\n```\n\n' : '\n\n');

export class Joint {
	readonly anchor: string;
	/** The shown text up to its last visible character, since a reply cannot end with a space. */
	private readonly body: string;
	private readonly trailingSpace: string;
	private readonly isInCode: boolean;
	/** Whether the text ends as it starts, so that a reply with that start may be going on. */
	private readonly hasBorder: boolean;

	constructor(shown: string) {
		this.body = shown.trimEnd();
		this.trailingSpace = shown.slice(this.body.length);
		this.anchor = anchorOf(this.body);
		this.isInCode = endsInCode(this.body) || endsInCode(this.body.slice(0, -this.anchor.length));
		this.hasBorder = bordersOfEndings(this.body).at(-1) !== 0;
	}

	/** What to tell the row, after the shown text as its own turn. */
	get instruction(): string {
		return `${GO_ON}\n\n${this.anchor}`;
	}

	/** What the shown text has left of a caller's output limit. The anchor's copy is not counted twice. */
	tokensLeftOf(limit: number): number {
		const left = Math.max(1, limit - estimateTokens(this.body));
		return Math.min(limit, left + estimateTokens(this.anchor));
	}

	/** What a reply adds to the shown text. Undefined unless the reply so far settles that. */
	restOf(reply: string): string | undefined {
		const text = reply.trimStart();
		// Models reopen a code block, or lead with dots, although they are told not to.
		const unfenced = this.isInCode ? text.replace(OPENING_FENCE, '') : text;
		const rest =
			this.afterAnchor(text) ??
			this.afterAnchor(unfenced.replace(ELLIPSIS, '')) ??
			this.afterAnchor(unfenced) ??
			this.afterRestart(text);
		if (rest?.startsWith(this.trailingSpace)) return rest.slice(this.trailingSpace.length);
		return rest?.trim() ? rest : undefined;
	}

	private afterAnchor(reply: string): string | undefined {
		const spellings = [this.anchor, this.anchor.replace(BOLD, '$1')];
		const repeated = spellings.find((spelling) => reply.startsWith(spelling));
		return repeated === undefined ? undefined : reply.slice(repeated.length);
	}

	/** A model may write its answer again from the start. Whole lines again, though, may be a refrain. */
	private afterRestart(reply: string): string | undefined {
		if (this.hasBorder || !reply.startsWith(this.body)) return undefined;
		const rest = reply.slice(this.body.length);
		return /^[ \t]*\S/.test(rest) ? rest : undefined;
	}
}
