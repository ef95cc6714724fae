import type { Row } from '../../chat/model';
import type { Policy } from '../policy';
import type { Lookups, Spend } from '../store';
import { PERIODS, type BudgetPeriod } from './periods';

/** The parts of a request that may have budgets. */
export interface Budgeted {
	policy: Policy;
	rows: Row[];
}

/** One limit on spend. */
export interface Cap {
	of: 'chain' | 'row' | 'scope';
	/** The name of the chain or the row, or the caller's scope. It is empty in the cap for every caller. */
	name: string;
	period: BudgetPeriod;
	capUsd: number;
}

export interface CapUse extends Cap {
	spentUsd: number;
	/** Whether a call was turned away for it, which can happen before it is wholly spent. */
	isHit?: boolean;
}

/** Every cap that the settings hold, for any caller. */
export function allCaps({ policy, rows }: Budgeted): Cap[] {
	const {
		chainName,
		callerDailyBudgetsUsd: daily = [],
		callerMonthlyBudgetsUsd: monthly = [],
	} = policy;
	const caps: Cap[] = [];
	const add = (of: Cap['of'], name: string, period: BudgetPeriod, capUsd?: number) => {
		if (capUsd !== undefined) caps.push({ of, name, period, capUsd });
	};
	add('chain', chainName, 'day', policy.dailyBudgetUsd);
	add('chain', chainName, 'month', policy.monthlyBudgetUsd);
	for (const row of rows) add('row', row.name, 'day', row.dailyBudgetUsd);
	add('scope', '', 'day', policy.scopeDailyBudgetUsd);
	add('scope', '', 'month', policy.scopeMonthlyBudgetUsd);
	for (const [caller, usd] of daily) add('scope', caller, 'day', usd);
	for (const [caller, usd] of monthly) add('scope', caller, 'month', usd);
	return caps;
}

export const isShared = ({ of }: Cap): boolean => of !== 'scope';

/** A caller's own amount takes the place of the one for every caller. */
export const callerCaps = (caps: Cap[], caller: string): Cap[] =>
	PERIODS.flatMap((period) => {
		const named = (name: string) =>
			caps.find((cap) => !isShared(cap) && cap.name === name && cap.period === period);
		const cap = named(caller) ?? named('');
		return cap ? { ...cap, name: caller } : [];
	});

/** The callers that have an amount of their own. */
export const namedCallers = (caps: Cap[]): string[] => [
	...new Set(caps.flatMap((cap) => (!isShared(cap) && cap.name) || [])),
];

/** Whose budget pays. Requests whose scope came out empty share one, so that leaving out an ID escapes no cap. */
export const payerOf = ({ cacheScope }: Policy): string | undefined =>
	cacheScope === false ? '(unknown caller)' : cacheScope;

/** The caps that bind this request. */
export function capsOf(request: Budgeted): Cap[] {
	const [caps, payer] = [allCaps(request), payerOf(request.policy)];
	return [...caps.filter(isShared), ...(payer ? callerCaps(caps, payer) : [])];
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
