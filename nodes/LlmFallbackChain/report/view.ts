import { clip, quoted } from '../../shared/base/text';
import { endOf, startOf } from '../../shared/engine/budgets/periods';
import { Group, type Field } from '../../shared/options/field';
import type { Period } from '../../shared/stores/stats';
import { DEFAULT_PERIOD_HOURS } from '../fields';
import { HOUR_MS, iso } from './format';

const HOURS = new Map([
	['day', 24],
	['week', 168],
]);
const MONTH = /^2\d{3}-(0[1-9]|1[0-2])$/;

/** What a link on the page asks for, in its query. */
export interface Filter {
	chain?: string;
	caller?: string;
	/** `day`, `week`, `month`, or a month such as `2026-12`. */
	period?: string;
}

/** What a status covers. */
export interface View {
	/** Undefined for all chains. */
	chain?: string;
	period: Period;
	/** The calendar month, if the period is one. */
	month?: string;
	/** Undefined if the node has none. The page then has no links to itself, as nothing would follow them. */
	filter?: Filter;
	warnings: string[];
}

/** The UTC month of a time, or one before or after it, as `2026-12`. */
export const monthOf = (time: number, offset = 0): string =>
	iso(startOf('month', time, offset)).slice(0, 7);

function periodOfMonth(month: string): Period {
	const start = Date.parse(month);
	const end = endOf('month', start);
	return { lengthMs: end - start, endsAt: end - 1 };
}

/** A browser's query may hold anything, so other keys are ignored. */
function readFilter(field: Field): Filter | undefined {
	const written = field.object();
	if (!written) return undefined;
	const text = (key: string) => new Group(written).field(key).text();
	return {
		chain: text('chain'),
		caller: text('caller'),
		period: text('period')?.trim().toLowerCase(),
	};
}

export function readView(
	field: (name: string) => Field,
	ownChain: string | undefined,
	now: number,
): View {
	const hours = field('periodHours').number({ min: 0.0001, max: 87_600 }) ?? DEFAULT_PERIOD_HOURS;
	const isAll = field('allChains').boolean() ?? false;
	const filter = readFilter(field('filter'));
	const { chain, caller, period = '' } = filter ?? {};
	const month = period === 'month' ? monthOf(now) : MONTH.exec(period)?.[0];
	const span = month ? periodOfMonth(month) : { lengthMs: (HOURS.get(period) ?? hours) * HOUR_MS };
	const isUnderstood = !period || month || HOURS.has(period);
	return {
		// A filter only narrows: a visitor to one chain's page cannot ask for another's.
		chain: (isAll ? undefined : ownChain) ?? (chain && clip(chain, 1000)),
		period: { ...span, caller },
		month,
		filter,
		warnings: isUnderstood
			? []
			: [
					`The period ${quoted([period])} was ignored. Use day, week, month, or a month such as ${monthOf(now)}.`,
				],
	};
}
