import type { Failure } from './failures';
import type { Row, Tokens } from './model';
import { totalUsage, type Result, type Skip } from './result';
import type { LoggedAttempt } from './store';

interface Call {
	httpStatus: number | null;
	latencyMs: number;
	model?: string;
	tokens?: Tokens;
	failure?: Failure;
}

function costUsd(tokens: Tokens, prices: Row['prices']): number | null {
	const unpriced = (side: keyof Tokens) => tokens[side] > 0 && prices[side] === undefined;
	if (unpriced('input') || unpriced('output')) return null;
	return (tokens.input * (prices.input ?? 0) + tokens.output * (prices.output ?? 0)) / 1e6;
}

/** What happened during one request. */
export class AttemptLog {
	readonly attempts: LoggedAttempt[] = [];
	readonly warnings: string[] = [];
	private readonly skips = new Map<string, Skip>();

	called(row: Row, { httpStatus, latencyMs, model, tokens, failure }: Call): void {
		const used = tokens ?? { input: 0, output: 0 };
		this.attempts.push({
			attempt: {
				provider: row.name,
				model: model || row.model,
				http_status: httpStatus,
				valid: !failure,
				...(failure && { fail_reason: failure.reason, message: failure.message }),
				latency_ms: Math.round(latencyMs),
			},
			usage: {
				input_tokens: used.input,
				output_tokens: used.output,
				cost_usd: costUsd(used, row.prices),
			},
		});
	}

	skipped(row: Row, reason: Skip['reason'], message: string, retryAt?: number): void {
		const retry_at = retryAt === undefined ? null : new Date(retryAt).toISOString();
		this.skips.set(row.name, { provider: row.name, reason, message, retry_at });
	}

	/** A row that was called at any point is told by its attempts, and is not also "skipped". */
	summary(): Pick<Result, 'attempts' | 'skipped' | 'usage' | 'warnings'> {
		const attempts = this.attempts.map(({ attempt }) => attempt);
		const wasCalled = (skip: Skip) => attempts.some(({ provider }) => provider === skip.provider);
		return {
			attempts,
			skipped: [...this.skips.values()].filter((skip) => !wasCalled(skip)),
			usage: totalUsage(this.attempts.map(({ usage }) => usage)),
			warnings: this.warnings,
		};
	}
}
