/** Token counts for where a provider has given none: before a call, and after one that broke off. */

import { getOrMake, sumBy } from '../../base/collections';
import { estimateTokens } from '../../base/text';
import type { Part, Prompt } from '../../chat/conversation';
import type { Delta, Reply, Tokens } from '../../chat/model';

/** About an image, a page of a PDF or a minute of sound. A file's size in bytes says too little. */
const TOKENS_PER_FILE = 1500;
/** Reasoning and tool input are seen only as signs of life, each of a word or two. */
const TOKENS_PER_SIGN = 3;

const NONE: Tokens = { input: 0, output: 0 };

function tokensIn(part: Part): number {
	if (part.type === 'text') return estimateTokens(part.text);
	if (part.type === 'toolResult') return estimateTokens(part.output);
	if (part.type === 'toolCall') return estimateTokens(JSON.stringify([part.name, part.input]));
	return TOKENS_PER_FILE;
}

const estimates = new WeakMap<Prompt, number>();

/** Worked out once for a prompt, since it reads all the text. */
export const estimateInput = (prompt: Prompt): number =>
	getOrMake(
		estimates,
		prompt,
		() =>
			estimateTokens(prompt.system) +
			sumBy(prompt.tools, (tool) => estimateTokens(JSON.stringify(tool))) +
			sumBy(prompt.messages, ({ parts }) => sumBy(parts, tokensIn)),
	);

/** What one call has used: as its provider reports it, else as far as it can be seen. */
export class Meter {
	private reported = NONE;
	private text = '';
	private signs = 0;

	constructor(private readonly prompt: Prompt) {}

	get hasOutput(): boolean {
		return this.text !== '' || this.signs > 0;
	}

	report(tokens = this.reported): void {
		this.reported = tokens;
	}

	see(delta: Delta): void {
		if (delta.type === 'text-delta') this.text += delta.text;
		else this.signs += 1;
	}

	/** Of a call that ran to its end, with a `reply` if it was usable. Any count that it reported is final. */
	atEnd(reply?: Reply): Tokens {
		const { input, output, costUsd } = this.reported;
		if (input + output > 0 || costUsd !== undefined) return this.reported;
		if (!reply) return this.hasOutput ? this.atCut() : this.reported;
		const written = estimateTokens(reply.text) + sumBy(reply.toolCalls, tokensIn);
		return { input: estimateInput(this.prompt), output: written, isEstimate: true };
	}

	/** Of a call that was cut short while the model was at work on it. */
	atCut(): Tokens {
		const { reported } = this;
		const seen = estimateTokens(this.text) + this.signs * TOKENS_PER_SIGN;
		const input = reported.input || estimateInput(this.prompt);
		const output = Math.max(reported.output, seen);
		const isAsReported = input === reported.input && output === reported.output;
		const isBilled = reported.costUsd !== undefined;
		return isAsReported || isBilled ? reported : { ...reported, input, output, isEstimate: true };
	}
}
