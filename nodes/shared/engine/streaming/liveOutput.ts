import { textMessage, type Prompt } from '../../chat/conversation';
import type { Failure } from '../../chat/failures';
import type { Reply } from '../../chat/model';
import { mayBeRefusal } from '../../validation/refusal';
import { needsWhole, type Rules } from '../../validation/rules';
import { Joint } from './joint';

const NOT_JOINED: Failure = {
	reason: 'bad_response',
	message:
		'The model was asked to go on from an answer that was cut off, and its reply does not join up with it. If this is frequent, use another model in this row.',
	// The row may answer every other prompt well.
	countsAs: 'success',
};

/** How an answer may end. A row that adds nothing to any other ending has left it unfinished. */
const ENDING = /[.!?。！？…|`*"”)\]}\p{Extended_Pictographic}]\s*$/u;

/** The text that one request shows as it is written, across attempts. It cannot be taken back. */
export class LiveOutput {
	shown = '';
	/** Whether more than one attempt wrote it. */
	isContinued = false;
	/** Whether the attempt's text is to be shown before it is whole. */
	isWatched = false;
	/** What was shown before this attempt, and what the attempt has written. */
	private before = '';
	private written = '';
	/** Whether the attempt's text is being shown as it comes. */
	private isFlowing = false;
	/** Present while an attempt goes on from text that was shown before it. */
	private joint?: Joint;

	constructor(
		private readonly rules: Rules,
		private readonly onText?: (text: string) => void,
	) {}

	/** Whether the latest attempt has shown anything. */
	get hasForwarded(): boolean {
		return this.shown.length > this.before.length;
	}

	/** Begins an attempt. If text was shown already, the row is asked to go on from it. */
	begin(prompt: Prompt, holdsBack: boolean): Prompt {
		this.isWatched = this.onText !== undefined && !holdsBack && !needsWhole(this.rules);
		[this.before, this.written, this.isFlowing] = [this.shown, '', false];
		if (!this.shown) return prompt;
		this.joint = new Joint(this.shown);
		const turns = [
			textMessage('assistant', this.shown),
			textMessage('user', this.joint.instruction),
		];
		const limit = prompt.params?.maxTokens;
		const params = { ...prompt.params, maxTokens: limit && this.joint.tokensLeftOf(limit) };
		return { ...prompt, params, messages: [...prompt.messages, ...turns] };
	}

	push(text: string): void {
		if (!this.isWatched) return;
		this.written += text;
		if (this.isFlowing) return this.show(text);
		const start = this.joint ? this.joint.restOf(this.written) : this.opening();
		if (start === undefined) return;
		this.isFlowing = true;
		this.show(start);
	}

	/** The attempt's reply with the text that it goes on from, so that the rules judge the whole answer. */
	complete(reply: Reply): Reply | Failure {
		const { before, joint } = this;
		if (!joint) return reply;
		const rest = joint.restOf(reply.text);
		// Text beside a tool call is only an aside, and may stay unfinished.
		const mayAddNothing =
			reply.toolCalls.length > 0 ||
			(reply.isCut
				? joint.anchor.startsWith(reply.text)
				: rest === '' && ENDING.test(before.slice(-8)));
		const isJoined = Boolean(rest) || mayAddNothing;
		return isJoined ? { ...reply, text: before + (rest ?? '') } : NOT_JOINED;
	}

	/** The completed reply is valid. Shows the rest of it, and returns the whole output. */
	finish(text: string): string {
		// If not, what was shown has turned out to be reasoning, whose opening tag never came.
		const isAsShown = text.startsWith(this.shown);
		this.isContinued = this.joint !== undefined || !isAsShown;
		this.show(isAsShown ? text.slice(this.shown.length) : `\n\n${text}`);
		return this.shown;
	}

	private show(text: string): void {
		this.shown += text;
		if (text) this.onText?.(text);
	}

	/** The start of an answer, once it is known to be no refusal. */
	private opening(): string | undefined {
		return mayBeRefusal(this.written, this.rules) ? undefined : this.written;
	}
}
