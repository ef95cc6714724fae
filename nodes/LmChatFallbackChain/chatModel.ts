import { yieldIfBusy } from '../shared/base/yieldIfBusy';
import { asObject } from '../shared/base/json';
import { textStream } from '../shared/base/textStream';
import type { ChainResponse } from '../shared/engine/response';
import { toolOf, type Tool } from '../shared/chat/conversation';
import { breakAfter } from '../shared/engine/streaming/joint';
import { ExplainedError } from '../shared/n8n/context';
import { refuseOversized, type ChatInput } from '../shared/request/chatInput';
import type { Settings } from '../shared/settings/settings';
import { requestedFormat, withFormat } from './formats';
import { forN8nToParse } from './longNumbers';
import { fromAgent, toAgent } from './messages';
import { noAnswer } from './noAnswer';
import type { AgentMessage, AgentReply, AgentTool, CallConfig, ChatModel } from './sdk';
import { stepLog } from './stepLog';

export interface Chain {
	settings: Settings;
	/** Whether the node above the model shows nothing until the reply has ended. */
	waitsForWhole: boolean;
	ask(input: ChatInput, signal?: AbortSignal): Promise<ChainResponse>;
	schemaOf(tool: AgentTool): unknown;
	/** Makes any error one of the node's. */
	fail(cause: unknown): Error;
}

const toTool = (tool: AgentTool, chain: Chain): Tool =>
	toolOf(tool.name, tool.description || undefined, asObject(chain.schemaOf(tool)));

/** Blank text is left out of a conversation, which may leave nothing to answer. */
function readConversation(history: AgentMessage[]) {
	const conversation = fromAgent(history);
	const last = conversation.messages.at(-1);
	if (last && (last.role === 'user' || history.at(-1)?.role !== 'user')) return conversation;
	throw new ExplainedError(
		'The message is empty or only white space, so no provider was called.',
		[],
		'Your message is empty. Please write something and send it again.',
	);
}

/** One call of the model. With `onText`, the reply's text is sent there too. */
async function answer(
	chain: Chain,
	tools: Tool[],
	history: AgentMessage[],
	{ signal, onAnswer, mustCallTool, hasListener = false }: CallConfig,
	onText?: ChatInput['onText'],
): Promise<AgentReply> {
	const { rules, rows } = chain.settings;
	const prompt = { ...readConversation(history), tools };
	refuseOversized(prompt, chain.settings);
	const format = await yieldIfBusy(() => requestedFormat(prompt, rules));
	// Text that was sent cannot be taken back, so it goes out early only if someone sees it early.
	const isSeen = hasListener && !chain.waitsForWhole;
	// JSON is handed on without the prose around it, so it cannot be sent as it was written.
	const isLive = isSeen && !format && !rules.requireJson;

	const input: ChatInput = {
		...prompt,
		rules: format && withFormat(rules, format),
		toolChoice: mustCallTool && tools.length > 0 ? 'required' : undefined,
		onText: isLive ? onText : undefined,
		isInteractive: hasListener,
	};
	const response = await chain.ask(input, signal);
	const { result, reply } = response;
	// n8n's chat writes an error into the same bubble, straight after the text.
	if (response.isBrokenOff) onText?.(breakAfter(result.output));
	if (result.status !== 'success') throw noAnswer(response, rows);

	const toolCalls = forN8nToParse(reply?.toolCalls ?? []);
	onAnswer?.(stepLog(response));

	const { output, parsed, usage } = result;
	const plain = parsed === null ? output : JSON.stringify(parsed);
	const reading = toolCalls.length === 0 ? await format?.(output) : undefined;
	const text = reading && 'text' in reading ? reading.text : plain;
	// A cached answer has no `reply`, and was not sent as it was written.
	if (!(isLive && reply) && text.trim()) onText?.(text);
	return {
		id: result.request_id,
		message: toAgent(text, toolCalls),
		finishReason: toolCalls.length > 0 ? 'tool-calls' : 'stop',
		usage: {
			promptTokens: usage.input_tokens,
			completionTokens: usage.output_tokens,
			totalTokens: usage.input_tokens + usage.output_tokens,
		},
	};
}

/** The chain, as the model that n8n's agents talk to. */
export function chatModel(chain: Chain, tools: Tool[] = []): ChatModel {
	const call = (history: AgentMessage[], config: CallConfig = {}, onText?: ChatInput['onText']) =>
		answer(chain, tools, history, config, onText).catch((cause: unknown) => {
			throw config.signal?.aborted ? cause : chain.fail(cause);
		});

	return {
		provider: 'llm-fallback-chain',
		modelId: chain.settings.rows.map((row) => row.name).join(' → '),
		generate: (history, config) => call(history, config),
		async *stream(history, config = {}) {
			const text = textStream((onText, left) => {
				const signal = config.signal ? AbortSignal.any([config.signal, left]) : left;
				return call(history, { ...config, signal }, onText);
			});
			for await (const delta of text) yield { type: 'text-delta', delta };

			// Each call is sent whole, since the SDK would join the pieces of different calls.
			const { message, finishReason, usage } = await text.result;
			for (const part of message.content) {
				if (part.type !== 'tool-call') continue;
				const { toolCallId: id, toolName: name, input: argumentsDelta } = part;
				yield { type: 'tool-call-delta', id, name, argumentsDelta };
			}
			yield { type: 'finish', finishReason, usage };
		},
		withTools(added) {
			// An agent that forces a tool call binds its tools twice, and vendors refuse a repeated name.
			const functions = added.filter(({ type }) => type === 'function');
			const kept = tools.filter(({ name }) => !functions.some((tool) => tool.name === name));
			return chatModel(chain, [...kept, ...functions.map((tool) => toTool(tool, chain))]);
		},
	};
}

/** A model that fails each call. */
export function failingModel(error: Error): ChatModel {
	const fail = () => {
		throw error;
	};
	const model = { provider: 'llm-fallback-chain', modelId: '', generate: fail, stream: fail };
	return { ...model, withTools: () => failingModel(error) };
}
