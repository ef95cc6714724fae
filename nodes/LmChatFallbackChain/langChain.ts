import { asObject, type JsonObject } from '../shared/base/json';
import type { CallConfig } from './sdk';

interface LangChainMessage {
	content: unknown;
}

interface Generation {
	generationInfo?: JsonObject;
}

type Call<Returned> = (messages: LangChainMessage[], config: CallConfig, run?: unknown) => Returned;

/** The LangChain model that the SDK wraps around ours. */
export interface Adapter {
	callbacks?: object[];
	_generate: Call<Promise<{ generations: Generation[] }>>;
	_streamResponseChunks: Call<AsyncIterable<Generation>>;
	bindTools(tools: unknown[]): Adapter;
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

/** After a stream, LangChain names the token counts in a way that the SDK's log does not read. */
const streamedUsage = {
	// So that it has run by the time the log's own handler does.
	awaitHandlers: true,
	handleLLMEnd({ llmOutput }: { llmOutput?: JsonObject }) {
		const usage = asObject(llmOutput?.tokenUsage);
		usage.input_tokens ??= usage.promptTokens;
		usage.output_tokens ??= usage.completionTokens;
	},
};

/** Lets attachments in, and lets who answered out: n8n's log shows `generationInfo` and nothing else. */
export function completeAdapter(adapter: Adapter): Adapter {
	const generate = adapter._generate.bind(adapter);
	const stream = adapter._streamResponseChunks.bind(adapter);
	const bindTools = adapter.bindTools.bind(adapter);

	adapter._generate = async (messages, config, run) => {
		let details: JsonObject = {};
		const onAnswer = (told: JsonObject) => (details = told);
		const result = await generate(messages.map(standardMessage), { ...config, onAnswer }, run);
		for (const generation of result.generations) generation.generationInfo = details;
		return result;
	};

	adapter._streamResponseChunks = async function* (messages, config, run) {
		let details: JsonObject = {};
		const onAnswer = (told: JsonObject) => (details = told);
		for await (const chunk of stream(messages.map(standardMessage), { ...config, onAnswer }, run)) {
			// Only the last chunk has any, and LangChain would add up what several carried.
			if (chunk.generationInfo) Object.assign(chunk.generationInfo, details);
			yield chunk;
		}
	};

	adapter.callbacks = [streamedUsage, ...(adapter.callbacks ?? [])];
	adapter.bindTools = (tools) => completeAdapter(bindTools(tools));
	return adapter;
}
