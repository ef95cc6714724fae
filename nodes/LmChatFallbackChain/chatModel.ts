import { asObject } from '../shared/base/json';
import type { ChainResponse } from '../shared/engine/chain';
import type { Tool } from '../shared/engine/conversation';
import type { Result } from '../shared/engine/result';
import type { ChatInput } from '../shared/settings/chatInput';
import { fromAgent, toAgent } from './messages';
import type { AgentReply, AgentTool, ChatModel } from './sdk';
import { rememberTurn } from './turns';

export type Ask = (input: ChatInput, signal?: AbortSignal) => Promise<ChainResponse>;

interface Chain {
	name: string;
	ask: Ask;
	fail(message: string): Error;
	schemaOf(tool: AgentTool): unknown;
}

function everyAttempt({ attempts, skipped, warnings }: Result): string {
	const tried = attempts.map(({ provider, model, fail_reason, http_status, message }) => {
		const status = http_status === null ? '' : `, HTTP ${http_status}`;
		return `${provider} (${model}): ${fail_reason}${status}. ${message}`;
	});
	const notTried = skipped.map(
		({ provider, reason, message }) => `${provider}: ${reason}. ${message}`,
	);
	const lines = [...tried, ...notTried].map((line, index) => `${index + 1}. ${line}`);
	return ['No provider in the chain gave a valid answer.', ...lines, ...warnings].join('\n');
}

function toTool(tool: AgentTool, chain: Chain): Tool {
	const { $schema: _draft, ...schema } = asObject(chain.schemaOf(tool));
	// Every vendor wants an object here, even from a tool that takes nothing.
	const parameters = { type: 'object', properties: {}, ...schema };
	return { name: tool.name, description: tool.description || undefined, parameters };
}

/** The chain, as the model that n8n's agents talk to. */
export function chatModel(chain: Chain, tools: Tool[] = []): ChatModel {
	const generate: ChatModel['generate'] = async (messages, { signal, onAnswer } = {}) => {
		const { result, reply } = await chain.ask({ ...fromAgent(messages), tools }, signal);
		if (result.status !== 'success') throw chain.fail(everyAttempt(result));

		const toolCalls = reply?.toolCalls ?? [];
		if (reply) rememberTurn(reply);
		const { output, parsed, final_provider, model, attempts, skipped, usage, cached, drill } =
			result;
		const { request_id, alerts, warnings } = result;
		onAnswer?.({
			final_provider,
			model,
			attempts,
			skipped,
			usage,
			cached,
			drill,
			request_id,
			alerts,
			warnings,
		});

		// Where JSON was required, whoever reads on wants it without the prose around it.
		const text = parsed === null ? output : JSON.stringify(parsed);
		return {
			id: request_id,
			message: toAgent(text, toolCalls),
			finishReason: toolCalls.length > 0 ? 'tool-calls' : 'stop',
			usage: {
				promptTokens: usage.input_tokens,
				completionTokens: usage.output_tokens,
				totalTokens: usage.input_tokens + usage.output_tokens,
			},
		} satisfies AgentReply;
	};

	return {
		provider: 'llm-fallback-chain',
		modelId: chain.name,
		generate,
		/** Whole, since what has been streamed cannot be taken back when validation fails. */
		async *stream(messages, config) {
			const { message, finishReason, usage } = await generate(messages, config);
			for (const part of message.content) {
				if (part.type === 'text') yield { type: 'text-delta', delta: part.text };
				if (part.type !== 'tool-call') continue;
				const { toolCallId: id, toolName: name, input: argumentsDelta } = part;
				yield { type: 'tool-call-delta', id, name, argumentsDelta };
			}
			yield { type: 'finish', finishReason, usage };
		},
		withTools(added) {
			const functions = added.filter((tool) => tool.type === 'function');
			return chatModel(chain, [...tools, ...functions.map((tool) => toTool(tool, chain))]);
		},
	};
}
