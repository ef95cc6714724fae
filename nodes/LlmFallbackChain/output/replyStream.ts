import type { ChunkType, IExecuteFunctions } from 'n8n-workflow';
import { breakAfter } from '../../shared/engine/streaming/joint';
import type { Result, Status } from '../../shared/engine/result';
import { nodeOf } from '../../shared/n8n/context';
import type { ChatInput } from '../../shared/request/chatInput';
import type { Settings } from '../../shared/settings/settings';
import { OUTPUT_OF } from './outputs';
import { hasOtherWriter, isStreamingChosen } from './replyWriters';
import { isTool } from '../tool';

/** A visitor reads this, so it names no provider, address or cause. */
export const BROKEN_OFF = 'The answer broke off before its end. Please try again.';

/** An inner step's text, such as a rating of the visitor, is not for the visitor to read. */
const isReply = (context: IExecuteFunctions, status: Status): boolean =>
	isStreamingChosen(nodeOf(context)) || !hasOtherWriter(context, OUTPUT_OF[status]);

/** One answer, sent to the chat or the streaming webhook that started the execution. */
export class ReplyStream {
	private hasBegun = false;
	private unsent = '';
	private sending = Promise.resolve();

	constructor(private readonly context: IExecuteFunctions) {}

	/** Pieces that come while a chunk is on its way go as one: in queue mode each is a Redis message. */
	readonly write = (text: string): void => {
		if (text === '') return;
		// Not sooner, or the chat swaps its typing dots for an empty bubble.
		if (!this.hasBegun) this.send('begin');
		this.hasBegun = true;
		if (this.unsent === '') this.send('item', () => this.takeUnsent());
		this.unsent += text;
	};

	/** Ends a half answer's paragraph, since n8n's chat writes an error straight after the text. */
	async breakOff(shown: string): Promise<void> {
		this.write(breakAfter(shown));
		await this.sending;
	}

	/** Resolves once all is sent, since n8n closes the response when the execution ends. */
	async end({ result, isBrokenOff }: { result: Result; isBrokenOff?: boolean }): Promise<void> {
		if (!this.hasBegun && isReply(this.context, result.status)) this.write(result.output);
		if (isBrokenOff) this.send('error', () => BROKEN_OFF);
		else if (this.hasBegun) this.send('end');
		await this.sending;
	}

	private takeUnsent(): string {
		const text = this.unsent;
		this.unsent = '';
		return text;
	}

	private send(type: ChunkType, content?: () => string): void {
		this.sending = this.sending
			.then(() => this.context.sendChunk(type, 0, content?.()))
			// A visitor who has left must not cost the workflow its item.
			.catch(() => {});
	}
}

/** Undefined where text is not streamed. The chat has one bubble for a node, whatever its items. */
export function replyStream(
	context: IExecuteFunctions,
	settings: Settings,
	{ rules = settings.rules }: Pick<ChatInput, 'rules'> = {},
): ReplyStream | undefined {
	const isWanted = settings.policy.streamOutput && !rules.requireJson && !isTool(context);
	const isPossible = isWanted && context.isStreaming() && context.getInputData().length === 1;
	return isPossible && isReply(context, 'success') ? new ReplyStream(context) : undefined;
}
