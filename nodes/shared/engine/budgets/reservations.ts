import { repeat } from '../../base/clock';
import { sumBy } from '../../base/collections';
import { FAILURES } from '../../chat/failures';
import { unchanged } from '../cells';
import { countedUsd } from '../result';
import type { RunContext } from '../runContext';
import type { CapUse } from './caps';
import { crowdedCap, EMPTY_LEDGER, holding, LEASE_MS, ledgerCell, withSample } from './ledger';
import type { Claim, Ledger, Reservation } from './ledger';

const RENEWAL_MS = LEASE_MS / 3;

/** One request's entries in the ledger, from its first call until it is logged. */
export class Reservations {
	private own: Reservation[] = [];
	/** The call whose likely cost is reserved, and how many calls came before it. */
	private unsettled?: { claim: Claim; index: number };
	private stopRenewing?: () => void;

	constructor(private readonly run: RunContext) {}

	/** Reserves a call's likely cost, or resolves to the cap in which others have taken the room. */
	async take(claim: Claim): Promise<CapUse | undefined> {
		const { request, deps, store, log } = this.run;
		const { holder, row, caller, likelyUsd: usd } = claim;
		const own = [...this.own, { holder, row, caller, usd }];
		const cell = ledgerCell(request.policy.chainName);
		const { now, before, after } = await store.update(cell, (stored, now) => {
			const ledger = stored ?? EMPTY_LEDGER;
			return crowdedCap(ledger, claim, now) ? stored : holding(ledger, holder, own, now);
		});
		if (after === before) return crowdedCap(before ?? EMPTY_LEDGER, claim, now);
		this.own = own;
		this.unsettled = { claim, index: log.attempts.length };
		this.stopRenewing ??= repeat(deps.clock, RENEWAL_MS, () => void this.write(this.own));
		return undefined;
	}

	/** After a call that gave no answer, or was not made. The request may go on for long, and others need the room. */
	async settle(): Promise<void> {
		if (!this.unsettled) return;
		const call = this.run.log.attempts[this.unsettled.index];
		const usd = call ? countedUsd(call.usage) : 0;
		this.own = this.own.flatMap((one) => {
			if (one.isSettled) return one;
			return usd > 0 ? { ...one, usd, isSettled: true } : [];
		});
		await this.run.deadline.pausedFor(this.write(this.own, this.sampling()));
	}

	/** Call once the request is logged, and its cost is in the store's counters. */
	async release(): Promise<void> {
		if (!this.stopRenewing) return;
		this.stopRenewing();
		const loggedUsd = sumBy(this.run.log.attempts, ({ usage }) => countedUsd(usage));
		const sampled = this.sampling();
		await this.write([], (ledger) => ({
			...sampled(ledger),
			releasedUsd: ledger.releasedUsd + loggedUsd,
		}));
	}

	/** Ends the unsettled call. If the row replied, its cost goes into the row's samples. */
	private sampling(): (ledger: Ledger) => Ledger {
		const { claim, index = -1 } = this.unsettled ?? {};
		this.unsettled = undefined;
		const call = this.run.log.attempts[index];
		const reason = call?.attempt.fail_reason;
		if (!claim || !call || (reason && FAILURES[reason].countsAs !== 'success')) return unchanged;
		return (ledger) => withSample(ledger, claim.rowKey, [claim.promptUsd, countedUsd(call.usage)]);
	}

	private write(own: Reservation[], change: (ledger: Ledger) => Ledger = unchanged) {
		const { request, deps } = this.run;
		return deps.store.update(ledgerCell(request.policy.chainName), (ledger = EMPTY_LEDGER, now) =>
			holding(change(ledger), request.id, own, now),
		);
	}
}
