import { dollars } from '../base/text';
import type { Row } from '../chat/model';
import type { ResolvedRequest } from './request';
import type { LoggedAttempt, Lookups, Spend } from './store';

const DAY_MS = 86_400_000;
const ALERT_SHARE = 0.8;

/** One daily cap, and how much of it is spent. */
export interface CapUse {
	of: 'chain' | 'row' | 'scope';
	/** The row's name or the scope. */
	name: string;
	spentUsd: number;
	capUsd: number;
}

const WHOSE = {
	chain: "The chain's Daily Budget",
	row: "The row's Daily Budget",
	scope: 'The Daily Budget per Caller',
};

const covers = ({ of, name }: CapUse, rowName: string) => of !== 'row' || name === rowName;
export const isSpent = ({ spentUsd, capUsd }: CapUse): boolean => spentUsd >= capUsd;

export const nextMidnight = (now: number): number => (Math.floor(now / DAY_MS) + 1) * DAY_MS;

export const hasBudget = ({ policy, rows }: ResolvedRequest): boolean =>
	(policy.dailyBudgetUsd ?? policy.scopeDailyBudgetUsd) !== undefined ||
	rows.some((row) => row.dailyBudgetUsd !== undefined);

/** A request without a cap does not ask the store for the spend. */
export const spendQuery = (request: ResolvedRequest): Lookups['spend'] =>
	hasBudget(request) ? { scope: request.policy.cacheScope || undefined } : undefined;

export function capsOf(request: ResolvedRequest, spend?: Spend): CapUse[] {
	if (!spend) return [];
	const { chainName, cacheScope, dailyBudgetUsd, scopeDailyBudgetUsd } = request.policy;
	const scope = cacheScope || undefined;
	const { chainUsd, scopeUsd, rowUsd } = spend;
	const cap = (of: CapUse['of'], name: string | undefined, spentUsd: number, capUsd?: number) =>
		capUsd === undefined || name === undefined ? [] : [{ of, name, spentUsd, capUsd }];
	return [
		...cap('chain', chainName, chainUsd, dailyBudgetUsd),
		...cap('scope', scope, scopeUsd, scopeDailyBudgetUsd),
		...request.rows.flatMap(({ name, dailyBudgetUsd: capUsd }) =>
			cap('row', name, Object.hasOwn(rowUsd, name) ? (rowUsd[name] ?? 0) : 0, capUsd),
		),
	];
}

/** The daily caps as they stood when one request began. Calls in flight may overshoot them. */
export class Budgets {
	constructor(
		private readonly caps: CapUse[],
		/** On the store's clock. */
		private readonly now: number,
	) {}

	refusalFor(row: Row): { message: string; retryAt: number } | undefined {
		const cap = this.caps.find((one) => isSpent(one) && covers(one, row.name));
		if (!cap) return undefined;
		const message = `${WHOSE[cap.of]} of ${dollars(cap.capUsd)} is spent. Raise it, or wait for midnight UTC.`;
		return { message, retryAt: nextMidnight(this.now) };
	}

	/** The caps that are nearly or wholly spent, this request's calls included. */
	nearlySpent(attempts: LoggedAttempt[]): CapUse[] {
		return this.caps
			.map((cap) => {
				const own = attempts.filter(({ attempt }) => covers(cap, attempt.provider));
				const costUsd = own.reduce((sum, { usage }) => sum + (usage.cost_usd ?? 0), 0);
				return { ...cap, spentUsd: cap.spentUsd + costUsd };
			})
			.filter(({ spentUsd, capUsd }) => spentUsd >= ALERT_SHARE * capUsd);
	}

	/** Says where a cap could not do its work, so that it never fails in silence. */
	warnings({ policy }: ResolvedRequest, attempts: LoggedAttempt[]): string[] {
		const unpriced = attempts
			.filter(({ attempt, usage }) => {
				const hasNoUsage = attempt.valid && usage.input_tokens + usage.output_tokens === 0;
				const isCapped = this.caps.some((cap) => covers(cap, attempt.provider));
				return isCapped && (usage.cost_usd === null || hasNoUsage);
			})
			.map(({ attempt, usage }) =>
				usage.cost_usd === null
					? `${attempt.provider}: its price is not known, so the daily budget does not count it. Set the row's Price of Input and Price of Output.`
					: `${attempt.provider}: the server reported no tokens, so the daily budget does not count this call.`,
			);
		if (policy.scopeDailyBudgetUsd === undefined || policy.cacheScope) return unpriced;
		return [
			...unpriced,
			'The Daily Budget per Caller did not apply: the request has no Cache Scope.',
		];
	}
}
