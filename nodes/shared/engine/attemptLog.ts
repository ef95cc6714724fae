import type { Reply, Row } from '../chat/model';
import { totalUsage, type Result } from './result';
import type { BudgetDenial } from './budgets/denial';
import type { Denial } from './denial';
import type { LoggedAttempt } from './store';

/** What happened during one request. */
export class AttemptLog {
	readonly attempts: LoggedAttempt[] = [];
	readonly warnings: string[] = [];
	private readonly denials = new Map<string, Denial | BudgetDenial>();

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
