import { asArray, asObject, asObjects, asString, batchParser } from '../../base/json';
import type { JsonObject } from '../../base/json';
import type { Tokens } from '../../chat/model';
import { append, overwrite, PROGRESS, textDelta, THINKING } from '../streamAccumulator';
import type { Delta, StreamAccumulator, StreamState } from '../streamAccumulator';
import { readUsage } from './reply';

/** https://platform.claude.com/docs/en/build-with-claude/streaming */
export class MessageAccumulator implements StreamAccumulator {
	state: StreamState = 'open';
	isInThinkingBlock = false;
	private readonly message: JsonObject = {};
	private readonly counts: JsonObject = {};
	private readonly content: JsonObject[] = [];
	private readonly byIndex = new Map<unknown, JsonObject>();
	private lastTextBlock?: JsonObject;

	add(event: JsonObject): Delta | undefined {
		switch (event.type) {
			case 'message_start':
				return this.startMessage(asObject(event.message));
			case 'content_block_start':
				return this.startBlock(event.index, asObject(event.content_block));
			case 'content_block_delta':
				return this.extendBlock(event.index, asObject(event.delta));
			case 'content_block_stop':
				return this.stopThinking();
			case 'message_delta':
				overwrite(this.message, event.delta);
				overwrite(this.counts, event.usage);
				return this.stopThinking();
			case 'message_stop':
				this.stopMessage();
		}
		return undefined;
	}

	usage(): Tokens {
		return readUsage({ usage: this.counts });
	}

	body(): JsonObject | undefined {
		const { message, content, counts: usage } = this;
		const isBegun = content.length > 0 || Object.keys(message).length > 0;
		return isBegun ? { ...message, content, usage } : undefined;
	}

	private startMessage({ content, usage, ...message }: JsonObject): Delta | undefined {
		overwrite(this.message, message);
		overwrite(this.counts, usage);
		const texts = asObjects(content).map((block, index) => this.keep(index, block));
		return textDelta(texts.join('')) ?? (texts.length > 0 ? PROGRESS : undefined);
	}

	/** Returns the answer text that the block came with. */
	private keep(index: unknown, block: JsonObject): string {
		this.content.push(block);
		this.byIndex.set(Number.isInteger(index) ? index : undefined, block);
		if (block.type !== 'text') return '';
		this.lastTextBlock = block;
		return asString(block.text);
	}

	private startBlock(index: unknown, block: JsonObject): Delta | undefined {
		const stopped = this.stopThinking();
		const text = this.keep(index, block);
		if (block.type === 'text') return textDelta(text) ?? stopped;
		this.isInThinkingBlock = block.type === 'thinking' || block.type === 'redacted_thinking';
		return this.isInThinkingBlock ? THINKING : PROGRESS;
	}

	private extendBlock(index: unknown, delta: JsonObject): Delta | undefined {
		const block = this.byIndex.get(index) ?? {};
		switch (delta.type) {
			case 'text_delta':
				return this.extendText(index, asString(delta.text));
			case 'thinking_delta':
				return append(block, 'thinking', delta.thinking) ? THINKING : undefined;
			case 'signature_delta':
				overwrite(block, { signature: delta.signature });
				return delta.signature ? THINKING : undefined;
			case 'input_json_delta':
				return append(block, 'input', delta.partial_json) ? PROGRESS : undefined;
			case 'citations_delta':
				block.citations = asArray(block.citations);
				asArray(block.citations).push(delta.citation);
		}
		return undefined;
	}

	/** Text goes to the last text block whatever its index, so it reads in the order it was shown. */
	private extendText(index: unknown, text: string): Delta | undefined {
		if (!text) return undefined;
		this.stopThinking();
		if (this.lastTextBlock) append(this.lastTextBlock, 'text', text);
		else this.keep(index, { type: 'text', text });
		return textDelta(text);
	}

	private stopThinking(): Delta | undefined {
		const wasThinking = this.isInThinkingBlock;
		this.isInThinkingBlock = false;
		return wasThinking ? PROGRESS : undefined;
	}

	/** Tool input that does not parse stays text, which the reader takes for a botched call. */
	private stopMessage(): void {
		this.state = 'ended';
		const parse = batchParser();
		for (const block of this.content) {
			if (typeof block.input !== 'string') continue;
			block.input = parse(block.input.trim() || '{}') ?? block.input;
		}
	}
}
