/** The money that a chain's requests hold until they are logged. All workers share it, in one cell. */

import { sumBy } from '../../base/collections';
import { cellOf } from '../cells';
import { hasRoomFor, withMore, type CapUse } from './caps';
import type { Forecast, Sample } from './forecast';

/** A live request renews its reservations, so those of a process that died last no longer than this. */
export const LEASE_MS = 30_000;
/** How far a lease may seem to be ahead before the clock is taken to have been set back. */
const LONGEST_LEASE_MS = 2 * LEASE_MS;
const SAMPLES_PER_ROW = 8;
const MOST_ROWS = 50;

/** The likely cost of a call in flight, or the cost of a finished call whose request is not yet logged. */
export interface Reservation {
	/** The request's ID. */
	holder: string;
	row: string;
	/** A hash of the caller's scope, which may be a secret. */
	caller?: string;
	usd: number;
	isSettled?: true;
}

export interface Ledger {
	reservations: Array<Reservation & { until: number }>;
	/** The total that has moved from here to the store's counters. Its growth shows what was spent since a request read them. */
	releasedUsd: number;
	/** Each row's last calls, the latest last. */
	samples: Array<[rowKey: string, Sample[]]>;
}

export const EMPTY_LEDGER: Ledger = { reservations: [], releasedUsd: 0, samples: [] };

export const ledgerCell = (chain: string) => cellOf<Ledger>(chain, 'ledger');

export const samplesOf = ({ samples }: Ledger, rowKey: string): Sample[] =>
	samples.find(([key]) => key === rowKey)?.[1] ?? [];

const ofOthers = ({ reservations }: Ledger, holder: string, now: number) =>
	reservations.filter(
		({ until, ...one }) => one.holder !== holder && until > now && until <= now + LONGEST_LEASE_MS,
	);

/** A call that asks for room. */
export interface Claim extends Omit<Reservation, 'usd'>, Forecast {
	/** The caps that cover it, as they were read together with `releasedUsd`. */
	caps: CapUse[];
	releasedUsd: number;
	/** Names the row's samples, which hold only for its model at its prices. */
	rowKey: string;
}

/** What must fit in a cap. Earlier answers that were dearer than all of it must not bar the row for ever. */
export const leastFor = ({ leastUsd, promptUsd }: Forecast, { spentUsd }: CapUse): number =>
	spentUsd === 0 ? Math.min(leastUsd, promptUsd) : leastUsd;

/** A cap that other requests' reservations leave too little of. */
export function crowdedCap(ledger: Ledger, claim: Claim, now: number): CapUse | undefined {
	const others = ofOthers(ledger, claim.holder, now);
	const missedUsd = Math.max(0, ledger.releasedUsd - claim.releasedUsd);
	return claim.caps.find((cap) => {
		const held = others.filter(({ row, caller }) => {
			if (cap.of === 'row') return row === claim.row;
			return cap.of === 'chain' || caller === claim.caller;
		});
		const heldUsd = missedUsd + sumBy(held, ({ usd }) => usd);
		// With no call in flight, waiting would bring nothing.
		const isAlone = held.every(({ isSettled }) => isSettled);
		return !hasRoomFor(isAlone ? leastFor(claim, cap) : claim.likelyUsd, withMore(cap, heldUsd));
	});
}

/** With `own` in place of whatever their holder had, on a new lease. */
export function holding(ledger: Ledger, holder: string, own: Reservation[], now: number): Ledger {
	const leased = own.map((one) => ({ ...one, until: now + LEASE_MS }));
	return { ...ledger, reservations: [...ofOthers(ledger, holder, now), ...leased] };
}

export function withSample(ledger: Ledger, rowKey: string, sample: Sample): Ledger {
	const latest = [...samplesOf(ledger, rowKey), sample].slice(-SAMPLES_PER_ROW);
	const others = ledger.samples.filter(([key]) => key !== rowKey).slice(1 - MOST_ROWS);
	return { ...ledger, samples: [...others, [rowKey, latest]] };
}
