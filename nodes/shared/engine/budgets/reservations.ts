import type { Clock } from '../../base/clock';
import type { Store } from '../store';
import type { CapUse } from './caps';
import type { Sample } from './forecast';
import { crowdedCap, EMPTY_LEDGER, holding, LEASE_MS, ledgerCell, withSample } from './ledger';
import type { Claim, Ledger, Reservation } from './ledger';

const RENEWAL_MS = LEASE_MS / 3;

/** One request's entries in the ledger, from its first call until it is logged. */
export class Reservations {
	private own: Reservation[] = [];
	private samples: Array<[rowKey: string, Sample]> = [];
	private stopRenewing?: () => void;

	constructor(
		private readonly chain: string,
		private readonly holder: string,
		private readonly parts: { store: Store; clock: Clock },
	) {}

	/** Reserves a call's likely cost, or resolves to the cap in which others have taken the room. */
	async take(claim: Claim): Promise<CapUse | undefined> {
		const { holder, row, caller, likelyUsd: usd } = claim;
		const own = [...this.own, { holder, row, caller, usd }];
		const { now, before, after } = await this.parts.store.update(
			ledgerCell(this.chain),
			(stored, now) => {
				const ledger = stored ?? EMPTY_LEDGER;
				return crowdedCap(ledger, claim, now) ? stored : holding(ledger, holder, own, now);
			},
		);
		if (after === before) return crowdedCap(before ?? EMPTY_LEDGER, claim, now);
		this.own = own;
		if (!this.stopRenewing) this.renewLater();
		return undefined;
	}

	/** Puts the real cost in place of the likely one. Others see it once it is saved. */
	settle(usd: number, sample?: [rowKey: string, Sample]): void {
		this.own = this.own.flatMap((one) => {
			if (one.isSettled) return one;
			return usd > 0 ? { ...one, usd, isSettled: true } : [];
		});
		if (sample) this.samples.push(sample);
	}

	async save(): Promise<void> {
		if (this.stopRenewing) await this.write(this.own, 0);
	}

	/** Call once the request is logged, and its cost is in the store's counters. */
	async release(loggedUsd: number): Promise<void> {
		if (!this.stopRenewing) return;
		this.stopRenewing();
		this.stopRenewing = undefined;
		await this.write([], loggedUsd);
	}

	private renewLater(): void {
		this.stopRenewing = this.parts.clock.after(RENEWAL_MS, () => {
			this.renewLater();
			void this.save();
		});
	}

	private write(own: Reservation[], loggedUsd: number) {
		const samples = this.samples.splice(0);
		return this.parts.store.update(ledgerCell(this.chain), (stored = EMPTY_LEDGER, now) => {
			const ledger = samples.reduce<Ledger>((all, one) => withSample(all, ...one), stored);
			const releasedUsd = ledger.releasedUsd + loggedUsd;
			return { ...holding(ledger, this.holder, own, now), releasedUsd };
		});
	}
}
