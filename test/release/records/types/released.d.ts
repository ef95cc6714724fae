// The library's types, as the release's compiler wrote them.
type FailReason = 'server_error' | 'network_error' | 'bad_response' | 'timeout' | 'rate_limited' | 'auth_failed' | 'billing' | 'model_not_found' | 'empty' | 'too_short' | 'too_long' | 'keyword_mismatch' | 'invalid_json' | 'schema_mismatch' | 'rejected' | 'refusal' | 'truncated' | 'context_too_long' | 'bad_request' | 'internal_error' | 'simulated';
export type Validate = (answer: {
    output: string;
    parsed: unknown;
}) => boolean | string | void | Promise<boolean | string | void>;
export interface Attempt {
    provider: string;
    model: string;
    http_status: number | null;
    valid: boolean;
    fail_reason?: FailReason;
    message?: string;
    latency_ms: number;
}
export interface Skip {
    provider: string;
    reason: 'circuit_open' | 'not_configured' | 'budget_exhausted';
    message: string;
    retry_at: string | null;
}
export interface Usage {
    input_tokens: number;
    output_tokens: number;
    cost_usd: number | null;
}
export declare const ALERT_EVENTS: readonly ["stale", "degraded", "failover", "circuit_open", "recovered"];
export type AlertEvent = (typeof ALERT_EVENTS)[number];
export interface Alert {
    event: AlertEvent;
    text: string;
}
declare const STATUS_CODES: {
    success: number;
    stale: number;
    degraded: number;
    invalid: number;
};
export type Status = keyof typeof STATUS_CODES;
/** The node's output item, and what the library returns. */
export interface Result {
    status: Status;
    status_code: number;
    stale: boolean;
    degraded: boolean;
    cached: boolean;
    drill: boolean;
    output: string;
    parsed: unknown;
    final_provider: string | null;
    model: string | null;
    attempts: Attempt[];
    skipped: Skip[];
    usage: Usage;
    latency_ms: number;
    prompt_hash: string | null;
    request_id: string;
    cache_age_seconds: number | null;
    alerts: Alert[];
    warnings: string[];
}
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
    messages?: Array<{
        role: 'system' | 'user' | 'assistant';
        content: string;
    }>;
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
export declare function createChain(options: ChainOptions): Chain;
