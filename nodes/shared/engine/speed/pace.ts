import type { Delta } from '../../chat/model';

/** A piece of text counts as one word, or as several if it is longer than this. */
const WORD_LENGTH = 8;
/** A pace is known from so many gaps between pieces of text. */
const LEAST_GAPS = 3;

/** How fast one answer is written. Its longest gap is left out, as that is a pause and not a pace. */
export class Pace {
	private followsText = false;
	private gaps = 0;
	private words = 0;
	private totalMs = 0;
	private longestMs = 0;

	add(delta: Delta, gapMs: number): void {
		if (delta.type === 'text-delta' && this.followsText) {
			this.gaps += 1;
			this.words += Math.max(1, delta.text.length / WORD_LENGTH);
			this.totalMs += gapMs;
			this.longestMs = Math.max(this.longestMs, gapMs);
		}
		this.followsText = delta.type === 'text-delta';
	}

	get measuredMs(): number {
		return this.totalMs - this.longestMs;
	}

	get msPerWord(): number | undefined {
		return this.gaps < LEAST_GAPS ? undefined : this.measuredMs / (this.words - 1);
	}
}
