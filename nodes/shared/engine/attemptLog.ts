import type { Failure } from './failures';
import type { Row, Tokens } from './model';
import { totalUsage, type Result, type Skip } from './result';
import type { LoggedAttempt } from './store';

interface Call {
	httpStatus: number | null;
	latencyMs: number;
	modelId?: string;
	tokens?: Tokens;
	failure?: Failure;
}

function costUsd({ input, output }: Tokens, { inputPrice, outputPrice }: Row): number | null {
	if ((input && inputPrice === undefined) || (output && outputPrice === undefined)) return null;
	return (input * (inputPrice ?? 0) + output * (outputPrice ?? 0)) / 1e6;
}

/** What happened during one request. */
export class AttemptLog {
	readonly attempts: LoggedAttempt[] = [];
	private readonly skips = new Map<string, Skip>();

	constructor(readonly warnings: string[]) {}

	called(row: Row, { httpStatus, latencyMs, modelId, tokens, failure }: Call): void {
		const used = tokens ?? { input: 0, output: 0 };
		this.attempts.push({
			attempt: {
				provider: row.name,
				model: modelId || row.model,
				http_status: httpStatus,
				valid: !failure,
				...(failure && { fail_reason: failure.reason, message: failure.message }),
				latency_ms: Math.round(latencyMs),
			},
			usage: {
				input_tokens: used.input,
				output_tokens: used.output,
				cost_usd: costUsd(used, row),
			},
		});
	}

	skipped(row: Row, reason: Skip['reason'], message: string, retryAt?: number): void {
		const retry_at = retryAt === undefined ? null : new Date(retryAt).toISOString();
		this.skips.set(row.name, { provider: row.name, reason, message, retry_at });
	}

	/** A row that was called at any point appears in `attempts`, and not also in `skipped`. */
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
