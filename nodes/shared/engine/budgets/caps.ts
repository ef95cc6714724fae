import type { Row } from '../../chat/model';
import type { Policy } from '../policy';
import type { Lookups, Spend } from '../store';
import type { BudgetPeriod } from './periods';

/** The parts of a request that may have budgets. */
export interface Budgeted {
	policy: Policy;
	rows: Row[];
}

/** One limit on spend. */
export interface Cap {
	of: 'chain' | 'row' | 'scope';
	/** The name of the chain or the row, or the caller's scope. */
	name: string;
	period: BudgetPeriod;
	capUsd: number;
}

export interface CapUse extends Cap {
	spentUsd: number;
	/** Whether a call was turned away for it, which can happen before it is wholly spent. */
	isHit?: boolean;
}

const capIfSet = (of: Cap['of'], name: string, period: BudgetPeriod, capUsd?: number): Cap[] =>
	capUsd === undefined ? [] : [{ of, name, period, capUsd }];

/** The caps of the chain and of its rows. */
export const sharedCaps = ({ policy, rows }: Budgeted): Cap[] => [
	...capIfSet('chain', policy.chainName, 'day', policy.dailyBudgetUsd),
	...capIfSet('chain', policy.chainName, 'month', policy.monthlyBudgetUsd),
	...rows.flatMap((row) => capIfSet('row', row.name, 'day', row.dailyBudgetUsd)),
];

/** Amounts in USD, by the caller's name. */
type Amounts = Array<[caller: string, usd: number]>;

/** The options that limit callers. */
export interface CallerBudgets {
	scopeDailyBudgetUsd?: number;
	scopeMonthlyBudgetUsd?: number;
	callerDailyBudgetsUsd?: Amounts;
	callerMonthlyBudgetsUsd?: Amounts;
}

/** A caller's own amount takes the place of the one for every caller. */
export function callerCaps(budgets: CallerBudgets, scope: string): Cap[] {
	const own = (amounts?: Amounts) => amounts?.find(([caller]) => caller === scope)?.[1];
	const dailyUsd = own(budgets.callerDailyBudgetsUsd) ?? budgets.scopeDailyBudgetUsd;
	const monthlyUsd = own(budgets.callerMonthlyBudgetsUsd) ?? budgets.scopeMonthlyBudgetUsd;
	return [
		...capIfSet('scope', scope, 'day', dailyUsd),
		...capIfSet('scope', scope, 'month', monthlyUsd),
	];
}

/** The callers that have an amount of their own. */
export function namedCallers(budgets: CallerBudgets): string[] {
	const { callerDailyBudgetsUsd: daily = [], callerMonthlyBudgetsUsd: monthly = [] } = budgets;
	return [...new Set([...daily, ...monthly].map(([caller]) => caller))];
}

/** Whose budget pays. Requests whose scope came out empty share one, so that leaving out an ID escapes no cap. */
export const payerOf = ({ cacheScope }: Policy): string | undefined =>
	cacheScope === false ? '(unknown caller)' : cacheScope;

export function capsOf(request: Budgeted): Cap[] {
	const payer = payerOf(request.policy);
	const ofCaller = payer ? callerCaps(request.policy, payer) : [];
	return [...sharedCaps(request), ...ofCaller];
}

/** What to ask the store for. Without a cap, nothing. */
export function spendQuery(caps: Cap[]): Lookups['spend'] {
	if (caps.length === 0) return undefined;
	const scope = caps.find(({ of }) => of === 'scope')?.name;
	return { scope, periods: [...new Set(caps.map(({ period }) => period))] };
}

export function useOf(cap: Cap, spend: Spend = {}): CapUse {
	const { chainUsd = 0, scopeUsd = 0, rowUsd = {} } = spend[cap.period] ?? {};
	const ofRow = Object.hasOwn(rowUsd, cap.name) ? (rowUsd[cap.name] ?? 0) : 0;
	return { ...cap, spentUsd: { chain: chainUsd, scope: scopeUsd, row: ofRow }[cap.of] };
}

/** Sums of fractions of a dollar are not exact. */
const ROUNDING = 1e-9;

export const isSpent = ({ spentUsd, capUsd }: CapUse): boolean =>
	spentUsd >= capUsd * (1 - ROUNDING);

export const isNearlySpent = ({ spentUsd, capUsd }: CapUse): boolean => spentUsd >= 0.8 * capUsd;

export const hasRoomFor = (usd: number, cap: CapUse): boolean =>
	!isSpent(cap) && cap.spentUsd + usd <= cap.capUsd * (1 + ROUNDING);

export const withMore = (cap: CapUse, usd: number): CapUse => ({
	...cap,
	spentUsd: cap.spentUsd + usd,
});
