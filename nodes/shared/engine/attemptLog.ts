import { cautiousCost, knownCost, type ListPrice } from './budgets/cost';
import type { Failure } from '../chat/failures';
import type { Reply, Row, Tokens } from '../chat/model';
import { totalUsage, type Result, type Skip } from './result';
import type { LoggedAttempt } from './store';

interface Call {
	httpStatus: number | null;
	latencyMs: number;
	firstTokenMs: number | null;
	url?: string;
	modelId?: string;
	tokens: Tokens;
	/** Whether a budget counts the call. */
	isCapped: boolean;
	failure?: Failure;
}

/** What happened during one request. */
export class AttemptLog {
	readonly attempts: LoggedAttempt[] = [];
	readonly warnings: string[] = [];
	private readonly skips = new Map<string, Skip>();

	constructor(private readonly listPrice?: ListPrice) {}

	called(row: Row, call: Call): void {
		const { httpStatus, latencyMs, firstTokenMs, failure, tokens, url, modelId } = call;
		const costUsd = knownCost({ row, url, modelId }, tokens, this.listPrice);
		const isAssumed = costUsd === undefined && call.isCapped;
		const model = modelId || row.model;
		const first_token_ms = firstTokenMs === null ? null : Math.round(firstTokenMs);
		this.attempts.push({
			attempt: {
				provider: row.name,
				model,
				http_status: httpStatus,
				valid: !failure,
				...(failure && { fail_reason: failure.reason, message: failure.message }),
				latency_ms: Math.round(latencyMs),
				first_token_ms,
			},
			usage: {
				input_tokens: tokens.input,
				output_tokens: tokens.output,
				cost_usd: costUsd ?? null,
				...(tokens.isEstimate && { estimated: true }),
				...(isAssumed && { assumed_cost_usd: cautiousCost(row, tokens) }),
			},
		});
	}

	skipped(row: Row, reason: Skip['reason'], message: string, retryAt?: number): void {
		const retry_at = retryAt === undefined ? null : new Date(retryAt).toISOString();
		this.skips.set(row.name, { provider: row.name, reason, message, retry_at });
	}

	/** A row that was called at any point appears in `attempts`, and in `skipped` only if a budget then turned it away. */
	summary(reply?: Reply): Partial<Result> {
		const attempts = this.attempts.map(({ attempt }) => attempt);
		const usages = this.attempts.map(({ usage }) => usage);
		const wasCalled = (skip: Skip) => attempts.some(({ provider }) => provider === skip.provider);
		const skipped = [...this.skips.values()].filter(
			(skip) => skip.reason === 'over_budget' || !wasCalled(skip),
		);

		const calls = reply?.toolCalls ?? [];
		const tool_calls = calls.map(({ id, name, input = {} }) => ({ id, name, arguments: input }));
		return { attempts, skipped, usage: totalUsage(usages), tool_calls };
	}
}
