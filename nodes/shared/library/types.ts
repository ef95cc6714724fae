import type { AlertEvent, Result } from '../engine/result';
import type { Validate } from '../engine/validation/rules';

export interface ProviderOptions {
	/** `openai` stands for any OpenAI-compatible server. */
	provider: 'anthropic' | 'openai' | 'gemini';
	model: string;
	apiKey?: string;
	baseUrl?: string;
	headerName?: string;
	headerValue?: string;
	name?: string;
	timeoutSeconds?: number;
	maxTokens?: number;
	temperature?: number;
	extraBody?: Record<string, unknown>;
	api?: 'chat' | 'responses';
	/** USD per million tokens. */
	inputPrice?: number;
	outputPrice?: number;
}

export interface Validation {
	minChars?: number;
	maxChars?: number;
	requiredKeywords?: string[];
	forbiddenKeywords?: string[];
	refusalKeywords?: string[];
	requireJson?: boolean;
	requiredKeys?: string[];
	jsonSchema?: object;
}

/** Each option means what it does on the node, and has the same default. */
export interface ChainOptions {
	providers: ProviderOptions[];
	validation?: Validation;
	validate?: Validate;
	/** A connection string, or the settings of a `pg` pool. Without it the store is memory. */
	postgres?: string | object;
	postgresSchema?: string;
	chainName?: string;
	systemPrompt?: string;
	preferredProvider?: string;
	maxTokens?: number;
	temperature?: number;
	timeoutSeconds?: number;
	totalTimeoutSeconds?: number;
	retryBackoffMs?: number[];
	repairAttempts?: number;
	onRefusal?: 'next' | 'stop';
	failureThreshold?: number;
	cooldownSeconds?: number;
	rateLimitCooldownSeconds?: number;
	cacheWindowHours?: number;
	freshCacheSeconds?: number;
	cacheScope?: string;
	degradedMessage?: string;
	alertOn?: AlertEvent[];
	alertWindowSeconds?: number;
	logText?: boolean;
	retentionDays?: number;
	simulateFailure?: string[];
	policyJson?: string | object;
}

/** The body that the node takes in request mode. It is safe to pass on from an outside caller. */
export interface ChainRequest {
	prompt?: string;
	messages?: Array<{ role: 'system' | 'user' | 'assistant'; content: string }>;
	system?: string;
	preferred_provider?: string | null;
	validation?: {
		min_chars?: number;
		max_chars?: number;
		required_keywords?: string[];
		forbidden_keywords?: string[];
		refusal_keywords?: string[];
		require_json?: boolean;
		required_keys?: string[];
		json_schema?: object;
	};
}

export interface RunOptions {
	signal?: AbortSignal;
	/** A customer or tenant id. Answers are never shared between scopes. */
	cacheScope?: string;
}

export interface Chain {
	/** Resolves however the providers and the store behave. Rejects when `signal` aborts. */
	run(request: ChainRequest, options?: RunOptions): Promise<Result>;
	/** Closes the Postgres connections, if there are any. */
	close(): Promise<void>;
}
