import { asArray, asObject, asObjects, asString, isObject, parseJson } from '../../base/json';
import type { JsonObject } from '../../base/json';
import { vendorError } from '../errorEnvelopes';
import type { Tokens } from '../../chat/model';
import { append, overwrite, PROGRESS, textDelta, THINKING } from '../streamAccumulator';
import type { Delta, StreamAccumulator, StreamState } from '../streamAccumulator';
import { readUsage } from './reply';

const REASONING_TEXTS = ['reasoning_content', 'reasoning'];
/** OpenRouter's and LiteLLM's. They are signed, and refused if they go back in fragments. */
const REASONING_LISTS = ['reasoning_details', 'thinking_blocks'];

/** For each type of part that comes in fragments, the field that grows. */
const GROWING_FIELDS = new Map<unknown, string>([
	['text', 'text'],
	['thinking', 'thinking'],
	['reasoning.text', 'text'],
	['reasoning.summary', 'summary'],
]);

/** Joins a fragment to the part before it, unless a signature has closed that part. */
function join(parts: JsonObject[], fragment: JsonObject): void {
	const field = GROWING_FIELDS.get(fragment.type);
	const last = parts.at(-1);
	if (!field || !last || last.type !== fragment.type || last.signature) {
		parts.push(fragment);
		return;
	}
	const { [field]: more, ...rest } = fragment;
	const soFar = last[field];
	overwrite(last, rest);
	// Mistral's thinking is itself a list of parts.
	if (Array.isArray(soFar)) for (const part of asArray(more)) soFar.push(part);
	else append(last, field, more);
}

const saysSomething = (part: JsonObject): boolean =>
	[part.text, part.summary, part.thinking, part.signature, part.data].some(
		(value) => asString(value) || asArray(value).length > 0,
	);

type ToolCall = JsonObject & { function: JsonObject };

class ToolCalls {
	readonly all: ToolCall[] = [];
	private readonly byIndex = new Map<number, ToolCall>();

	/** Returns whether the fragment held anything. */
	add({ index, function: sent, ...fields }: JsonObject): boolean {
		const { name, arguments: input } = asObject(sent);
		if (!fields.id && !name && !input && !fields.extra_content) return false;

		let call = typeof index === 'number' ? this.byIndex.get(index) : this.all.at(-1);
		if (!call || startsAnother(call, fields.id, asObject(sent))) {
			call = { type: 'function', function: { arguments: '' } };
			this.all.push(call);
			if (typeof index === 'number') this.byIndex.set(index, call);
		}
		overwrite(call, fields);
		overwrite(call.function, { name, arguments: isObject(input) ? input : undefined });
		append(call.function, 'arguments', input);
		return true;
	}
}

/** Some servers give every call the same index, or none. Those without ids send each call whole. */
function startsAnother(call: ToolCall, id: unknown, sent: JsonObject): boolean {
	if (call.id) return Boolean(id) && id !== call.id;
	const isWhole = () => isObject(sent.arguments) || isObject(parseJson(asString(sent.arguments)));
	return Boolean(call.function.name && call.function.arguments && sent.name) && isWhole();
}

/** https://platform.openai.com/docs/api-reference/chat-streaming */
export class ChatAccumulator implements StreamAccumulator {
	state: StreamState = 'open';
	readonly endsWithDone = true;
	private readonly completion: JsonObject = {};
	private readonly message: JsonObject = { role: 'assistant' };
	private readonly content: JsonObject[] = [];
	private readonly toolCalls = new ToolCalls();
	private choice?: JsonObject;

	add(event: JsonObject): Delta | undefined {
		const usage = event.usage ?? asObject(event.x_groq).usage;
		if (isObject(usage)) this.completion.usage = usage;
		if (event.model) this.completion.model = event.model;
		if (event.service_tier) this.completion.service_tier = event.service_tier;
		const error = vendorError(event);
		if (error) {
			this.completion.error = error;
			this.state = 'ended';
		}

		// With several choices, the first one to appear is followed.
		const choice = asObjects(event.choices).find(
			({ index }) => !this.choice || (index ?? this.choice.index) === this.choice.index,
		);
		if (!choice) return undefined;
		// A server that cannot stream may send its whole reply as the only event.
		const delta = choice.delta ?? (this.choice ? undefined : choice.message);
		this.choice ??= { index: choice.index ?? 0 };
		if (choice.finish_reason || choice.error) this.finish(this.choice, choice);
		return this.addDelta(asObject(delta));
	}

	usage(): Tokens {
		return readUsage(this.completion);
	}

	body(): JsonObject | undefined {
		const { completion, choice, content, toolCalls } = this;
		if (!choice) return Object.keys(completion).length > 0 ? completion : undefined;
		const isText = content.every((part) => part.type === 'text');
		const message = {
			...this.message,
			content: isText ? (content[0]?.text ?? null) : content,
			...(toolCalls.all.length > 0 && { tool_calls: toolCalls.all }),
		};
		return { ...completion, choices: [{ ...choice, message }] };
	}

	/** Gateways add a "stop" of their own, which must not hide the real reason. */
	private finish(kept: JsonObject, { finish_reason, native_finish_reason, error }: JsonObject) {
		if (this.state === 'open') this.state = 'complete';
		if (finish_reason === 'stop') kept.finish_reason ??= finish_reason;
		else overwrite(kept, { finish_reason });
		overwrite(kept, { native_finish_reason, error });
	}

	private addDelta(delta: JsonObject): Delta | undefined {
		let progress = this.addReasoning(delta) ? THINKING : undefined;
		let text = '';
		const { content } = delta;
		for (const part of Array.isArray(content) ? asObjects(content) : [{ text: content }]) {
			if ((part.type ?? 'text') !== 'text') {
				join(this.content, part);
				if (saysSomething(part)) progress = part.type === 'thinking' ? THINKING : PROGRESS;
			} else if (typeof part.text === 'string' && part.text) {
				const last = this.content.at(-1);
				if (last?.type === 'text') append(last, 'text', part.text);
				else this.content.push({ type: 'text', text: part.text });
				text += part.text;
			}
		}
		if (append(this.message, 'refusal', delta.refusal)) progress = PROGRESS;
		for (const fragment of asObjects(delta.tool_calls)) {
			if (this.toolCalls.add(fragment)) progress = PROGRESS;
		}
		if (delta.extra_content) this.message.extra_content = delta.extra_content;
		return textDelta(text) ?? progress;
	}

	/** Returns whether there was any. */
	private addReasoning(delta: JsonObject): boolean {
		let isReasoning = false;
		for (const key of REASONING_TEXTS) {
			if (append(this.message, key, delta[key])) isReasoning = true;
		}
		for (const key of REASONING_LISTS) {
			for (const fragment of asObjects(delta[key])) {
				if (saysSomething(fragment)) isReasoning = true;
				join((this.message[key] ??= []) as JsonObject[], fragment);
			}
		}
		return isReasoning;
	}
}
