import { asObject, asObjects, asString, type JsonObject } from '../shared/base/json';
import { estimateTokens } from '../shared/base/text';
import type { CallConfig } from './sdk';
import type { StepLog } from './stepLog';

interface LangChainMessage {
	content: unknown;
}

interface Generation {
	text: string;
	message?: LangChainMessage;
	generationInfo?: JsonObject;
}

/** LangChain's record of one call. A handler that wants each piece says so by this flag. */
interface Run {
	handlers?: Array<{ lc_prefer_streaming?: boolean }>;
}

type Call<Returned> = (messages: LangChainMessage[], config: CallConfig, run?: Run) => Returned;

/** The LangChain model that the SDK wraps around ours. */
export interface Adapter {
	callbacks?: object[];
	_generate: Call<Promise<{ generations: Generation[] }>>;
	_streamResponseChunks: Call<AsyncIterable<Generation>>;
	bindTools(tools: unknown[], options?: { tool_choice?: unknown }): Adapter;
	getNumTokens(content: unknown): Promise<number>;
}

/** n8n's agents write images and PDFs in older block shapes, which the SDK drops without a word. */
function standardBlock(block: unknown): unknown {
	const { type, image_url, mime_type } = asObject(block);
	if (type === 'image_url') return { type: 'image', url: asObject(image_url).url ?? image_url };
	return mime_type ? { ...asObject(block), mimeType: mime_type } : block;
}

function standardMessage(message: LangChainMessage): LangChainMessage {
	if (!Array.isArray(message.content)) return message;
	const copy = Object.create(Object.getPrototypeOf(message) as object) as LangChainMessage;
	return Object.assign(copy, message, { content: message.content.map(standardBlock) });
}

interface Output {
	generations: Generation[][];
	llmOutput?: JsonObject;
}

/** Prepares an output for n8n's log, whose handler runs next. The node above has its own copy. */
const logHandler = {
	awaitHandlers: true,
	handleLLMEnd(output: Output) {
		// After a stream, LangChain names the token counts in a way that the log does not read.
		const usage = asObject(output.llmOutput?.tokenUsage);
		usage.input_tokens ??= usage.promptTokens;
		usage.output_tokens ??= usage.completionTokens;

		// The Logs panel shows only the text of each generation, so the summary is made one.
		const text = asString(output.generations[0]?.[0]?.generationInfo?.summary);
		output.generations = [...output.generations, [{ text }]];
	},
};

/** An estimate: LangChain's own count downloads a tokenizer, which fits no row's model anyway. */
async function countTokens(content: unknown): Promise<number> {
	const texts =
		typeof content === 'string' ? [content] : asObjects(content).map(({ text }) => text);
	return estimateTokens(texts.map(asString).join(''));
}

/**
 * n8n's log runs a tokenizer over the whole prompt before each call, which blocks the process for
 * most of a second on a long one. The log shows the provider's own count, so an estimate will do.
 */
function spareTokenizer(handler: object): void {
	if (!('estimateTokensFromStringList' in handler)) return;
	handler.estimateTokensFromStringList = (texts: string[]) => countTokens(texts.join(''));
}

/**
 * Adds what the SDK's adapter drops: attachments and a forced tool call on the way in, and who
 * answered on the way out. The SDK does not export its class, so each instance is patched.
 */
export function completeAdapter(adapter: Adapter, mustCallTool = false): Adapter {
	const generate = adapter._generate.bind(adapter);
	const stream = adapter._streamResponseChunks.bind(adapter);
	const bindTools = adapter.bindTools.bind(adapter);

	/** Calls one of the adapter's methods. `log` is filled in once the chain has answered. */
	function call<Returned>(
		method: Call<Returned>,
		...[messages, config, run]: Parameters<Call<Returned>>
	) {
		const log: JsonObject = {};
		const onAnswer = (step: StepLog) => Object.assign(log, step);
		const hasListener = run?.handlers?.some((handler) => handler.lc_prefer_streaming);
		const ours = { ...config, onAnswer, mustCallTool, hasListener };
		return { log, returned: method(messages.map(standardMessage), ours, run) };
	}

	adapter._generate = async (...args) => {
		const { log, returned } = call(generate, ...args);
		const result = await returned;
		for (const generation of result.generations) generation.generationInfo = log;
		return result;
	};

	adapter._streamResponseChunks = async function* (...args) {
		const { log, returned } = call(stream, ...args);
		for await (const chunk of returned) {
			// The SDK makes each piece a block of its own, and n8n puts a line break between blocks.
			if (chunk.message) chunk.message.content = chunk.text;
			// Only the last chunk has any, and LangChain would add up what several carried.
			if (chunk.generationInfo) Object.assign(chunk.generationInfo, log);
			yield chunk;
		}
	};

	adapter.callbacks?.forEach(spareTokenizer);
	adapter.callbacks = [logHandler, ...(adapter.callbacks ?? [])];
	adapter.getNumTokens = countTokens;
	adapter.bindTools = (tools, options) =>
		completeAdapter(bindTools(tools), mustCallTool || options?.tool_choice === 'any');
	return adapter;
}
