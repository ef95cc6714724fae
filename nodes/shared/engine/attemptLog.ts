import { cautiousCost, knownCost, type ListPrice } from './budgets/cost';
import type { Failure } from '../chat/failures';
import type { Reply, Row, Tokens } from '../chat/model';
import { totalUsage, type Result } from './result';
import type { BudgetDenial } from './budgets/denial';
import type { Denial } from './rows/admit';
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
	private readonly denials = new Map<string, Denial | BudgetDenial>();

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

	skipped(row: Row, denial: Denial): void {
		this.denials.set(row.name, denial);
	}

	get budgetDenials(): BudgetDenial[] {
		return [...this.denials.values()].filter((denial) => 'cap' in denial);
	}

	/** A row that was called at any point appears in `attempts`, and in `skipped` only if a budget then turned it away. */
	summary(reply?: Reply): Partial<Result> {
		const attempts = this.attempts.map(({ attempt }) => attempt);
		const usages = this.attempts.map(({ usage }) => usage);
		const skipped = [...this.denials].flatMap(([provider, { reason, message, retryAt }]) => {
			if (reason !== 'over_budget' && attempts.some((one) => one.provider === provider)) return [];
			const retry_at = retryAt === undefined ? null : new Date(retryAt).toISOString();
			return { provider, reason, message, retry_at };
		});

		const calls = reply?.toolCalls ?? [];
		const tool_calls = calls.map(({ id, name, input = {} }) => ({ id, name, arguments: input }));
		return { attempts, skipped, usage: totalUsage(usages), tool_calls };
	}
}
