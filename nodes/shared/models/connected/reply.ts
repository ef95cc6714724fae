import { asObject, asObjects, asString, type JsonObject } from '../../base/json';
import type { Delta, Tokens, OnEvent } from '../../chat/model';
import type { Content } from '../../protocols/protocol';
import { unfinished } from '../../protocols/finishReasons';
import { overwrite, PROGRESS, textDelta, THINKING } from '../../protocols/streamAccumulator';
import { count, searchesInGrounding, searchesInOutput, tokensOf } from '../../protocols/usage';
import { isStaleId } from '../staleReply';
import type { AiMessage } from './langChain';

const THOUGHTS = ['thinking', 'redacted_thinking', 'reasoning', 'reasoning_content'];

/** Each vendor's integration has a name of its own for it. */
function finishReasonOf({ additional_kwargs, response_metadata }: AiMessage): string {
	const said = { ...additional_kwargs, ...response_metadata };
	if (asString(said.refusal).trim()) return 'refusal';
	const reasons = [
		said.finish_reason,
		said.stop_reason,
		said.finishReason,
		said.done_reason,
		said.stopReason,
		asObject(said.messageStop).stopReason,
		asObject(said.incomplete_details).reason,
		said.status,
	];
	return reasons.map(asString).find(Boolean) ?? '';
}

/** OpenAI's integration keeps a whole reply's arguments as text too, which has every digit. */
function argumentsAsWritten({ additional_kwargs: extra }: AiMessage, id: unknown): unknown {
	const call = asObjects(extra?.tool_calls).find((one) => id && one.id === id);
	return asObject(call?.function).arguments;
}

type Sent = AiMessage | string;

interface CallSoFar {
	id: string;
	index: unknown;
	name: string;
	args: unknown;
}

/** Folds a connected model's chunks, or its one whole message, into a reply. */
export class ReplySoFar {
	chunkCount = 0;
	modelId = '';
	isStale = false;
	private text = '';
	private finishReason = '';
	private firstUsageAt = 0;
	/** Each chunk repeats these in full, so LangChain's sum of the chunks is wrong for them. */
	private readonly latest: JsonObject = {};
	private isInCommentary = false;
	private whole?: AiMessage;
	private readonly calls: CallSoFar[] = [];

	/** Passes on usage and each sign of life. A completion model sends bare text. */
	async fold(chunks: AsyncIterable<Sent> | Sent[], onEvent: OnEvent): Promise<void> {
		for await (const sent of chunks) {
			const chunk: AiMessage = typeof sent === 'string' ? { content: sent } : sent;
			this.isStale = isStaleId(asString(chunk.id));
			if (this.isStale) return;
			const delta = this.add(chunk);
			if (chunk.usage_metadata) onEvent({ type: 'usage', tokens: this.readUsage() });
			if (delta) onEvent(delta);
		}
	}

	private add(chunk: AiMessage): Delta | undefined {
		const { content, additional_kwargs: extra = {}, response_metadata: metadata = {} } = chunk;
		this.chunkCount += 1;
		this.whole = this.whole?.concat?.(chunk) ?? chunk;
		this.modelId = asString(metadata.model_name ?? metadata.model ?? extra.model) || this.modelId;
		if (!unfinished(this.finishReason))
			this.finishReason = finishReasonOf(chunk) || this.finishReason;
		if (chunk.usage_metadata) this.firstUsageAt ||= this.chunkCount;
		const { cache_read, cache_creation } = asObject(chunk.usage_metadata?.input_token_details);
		overwrite(this.latest, {
			cacheRead: cache_read || undefined,
			cacheWrite: cache_creation || undefined,
			serviceTier: metadata.service_tier,
			grounding: metadata.groundingMetadata ?? extra.groundingMetadata,
		});

		const blocks = asObjects(content);
		const text = asString(content) + blocks.map((block) => this.answerIn(block)).join('');
		this.text += text;
		const hasCalls = this.addCalls(chunk);
		const isThinking =
			extra.reasoning ??
			extra.reasoning_content ??
			blocks.find(({ type }) => THOUGHTS.includes(asString(type)));
		const isWriting = hasCalls || blocks.some((block) => block.text);
		return textDelta(text) ?? (isThinking ? THINKING : isWriting ? PROGRESS : undefined);
	}

	/**
	 * A cut stream just ends, with no error. Some integrations drop the finish reason, and then the
	 * mark of an ending is a token count that comes only at the last.
	 */
	get hasEnding(): boolean {
		const { whole, finishReason, firstUsageAt, chunkCount } = this;
		const cameWhole = whole !== undefined && !whole.concat;
		return cameWhole || finishReason !== '' || (firstUsageAt > 1 && firstUsageAt === chunkCount);
	}

	get toolArguments(): unknown[] {
		return this.calls.map(({ args }) => args);
	}

	readReply(): Content {
		const { content, additional_kwargs, response_metadata } = this.whole ?? {};
		return {
			text: this.text,
			toolCalls: this.calls.map(({ id, name, args }) => ({ vendorId: id, name, input: args })),
			native: { content, additional_kwargs, response_metadata },
			ending: unfinished(this.finishReason) && this.finishReason,
		};
	}

	readUsage(): Tokens {
		const { latest, whole } = this;
		const usage = asObject(whole?.usage_metadata);
		const input = count(usage.input_tokens);
		// Gemini counts reasoning in the total only.
		const output = Math.max(count(usage.output_tokens), count(usage.total_tokens) - input);
		const counts = {
			input,
			output,
			cacheRead: count(latest.cacheRead),
			cacheWrite: count(latest.cacheWrite),
			serviceTier: asString(latest.serviceTier),
			webSearches:
				searchesInOutput(whole?.additional_kwargs?.tool_outputs) +
				searchesInGrounding(latest.grounding) +
				asObjects(whole?.content).filter(({ type }) => type === 'web_search_tool_result').length,
		};
		return tokensOf(counts, asObject(whole?.response_metadata?.usage));
	}

	private answerIn({ type, text, phase }: JsonObject): string {
		if (phase) this.isInCommentary = phase === 'commentary';
		return type === 'text' && !this.isInCommentary ? asString(text) : '';
	}

	/** From the raw pieces where there are any, since LangChain completes arguments that break off. */
	private addCalls(message: AiMessage): boolean {
		const { tool_call_chunks, tool_calls, invalid_tool_calls } = message;
		const pieces = asObjects(tool_call_chunks);
		const sent = pieces.length > 0 ? pieces : [tool_calls, invalid_tool_calls].flatMap(asObjects);
		for (const { id, index, name, args } of sent) {
			const call = this.calls.findLast((one) => (id ? one.id === id : one.index === index));
			if (call && pieces.length > 0) {
				call.name ||= asString(name);
				call.args = asString(call.args) + asString(args);
			} else {
				const written = pieces.length > 0 ? undefined : argumentsAsWritten(message, id);
				this.calls.push({ id: asString(id), index, name: asString(name), args: written ?? args });
			}
		}
		return sent.length > 0;
	}
}
