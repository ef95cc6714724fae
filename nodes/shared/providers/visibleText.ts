/** Turns a stream's raw text into text that may be shown. What it holds back comes with the reply. */
export class VisibleText {
	constructor(readonly keys: string[]) {}

	/** The text that can be shown now. All that it returns, joined, is the start of the reply's text. */
	push(delta: string): string {
		return delta.slice(0, 0);
	}
}
