import type { ISupplyDataFunctions } from 'n8n-workflow';
import type { JsonObject } from '../shared/base/json';
import type { StepLog } from './stepLog';

/** The little that we use of `@n8n/ai-node-sdk`. n8n supplies it; its types would bring all LangChain. */

export type AgentContent =
	| { type: 'text'; text: string }
	| { type: 'file'; mediaType?: string; data?: string | Uint8Array; providerMetadata?: JsonObject }
	| { type: 'tool-call'; toolCallId?: string; toolName: string; input: string }
	| { type: 'tool-result'; toolCallId: string; result: unknown; isError?: boolean }
	| { type: 'reasoning' | 'citation' | 'provider' | 'invalid-tool-call' };

export interface AgentMessage {
	role: 'system' | 'user' | 'assistant' | 'tool';
	content: AgentContent[];
}

export interface AgentTool {
	type: 'function' | 'provider';
	name: string;
	description?: string;
}

export interface AgentReply {
	id: string;
	message: AgentMessage;
	finishReason: 'stop' | 'tool-calls';
	usage: { promptTokens: number; completionTokens: number; totalTokens: number };
}

type AgentChunk =
	| { type: 'text-delta'; delta: string }
	| { type: 'tool-call-delta'; id?: string; name: string; argumentsDelta: string }
	| ({ type: 'finish' } & Pick<AgentReply, 'finishReason' | 'usage'>);

export interface CallConfig {
	signal?: AbortSignal;
	/** Ours: told who answered and how, for n8n's log. */
	onAnswer?: (log: StepLog) => void;
	/** Ours: the agent's `tool_choice`, which the SDK drops. */
	mustCallTool?: boolean;
	/** Ours: whether anything listens to the pieces. AI Agent 1 asks for a stream only to join it. */
	hasListener?: boolean;
}

export interface ChatModel {
	provider: string;
	modelId: string;
	generate(messages: AgentMessage[], config?: CallConfig): Promise<AgentReply>;
	stream(messages: AgentMessage[], config?: CallConfig): AsyncIterable<AgentChunk>;
	withTools(tools: AgentTool[]): ChatModel;
}

export interface Sdk {
	supplyModel(context: ISupplyDataFunctions, model: ChatModel): { response: unknown };
	getParametersJsonSchema(tool: AgentTool): unknown;
}

/** Not imported: on an n8n without it, one missing module would stop the whole package loading. */
export function loadSdk(): Sdk {
	try {
		// eslint-disable-next-line @typescript-eslint/no-require-imports
		return require('@n8n/ai-node-sdk') as Sdk;
	} catch (cause) {
		throw new Error(
			'This n8n has no @n8n/ai-node-sdk, which the chat model needs. Upgrade to n8n 2.16 or later, or use the LLM Fallback Chain node.',
			{ cause },
		);
	}
}
