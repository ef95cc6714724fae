import { sleep } from '../../base/clock';
import { sumBy } from '../../base/collections';
import { digest } from '../../base/digest';
import type { Prompt } from '../../chat/conversation';
import { FAILURES } from '../../chat/failures';
import type { Row, Tokens } from '../../chat/model';
import type { AttemptLog } from '../attemptLog';
import { valueOf, type CellValue } from '../cells';
import { countedUsd, type Attempt } from '../result';
import type { Snapshot } from '../store';
import type { Deadline } from '../timeouts/deadline';
import {
	callerCaps,
	capsOf,
	payerOf,
	hasRoomFor,
	isNearlySpent,
	spendQuery,
	useOf,
	withMore,
} from './caps';
import type { Budgeted, Cap, CapUse } from './caps';
import { unsavedCaps } from './capsInForce';
import { cautiousCost, knownCost, NO_PRICE, type Billed } from './cost';
import { estimateInput } from './estimates';
import { forecast } from './forecast';
import { crowdedCap, EMPTY_LEDGER, leastFor, ledgerCell, samplesOf, type Claim } from './ledger';
import { crowdedDenial, labelOf, spentDenial, type BudgetDenial } from './denial';
import { Reservations } from './reservations';
import type { Deps } from '../deps';

/** Stands in for the output limit of a row that has none. */
const LONG_ANSWER_TOKENS = 16_000;
/** A waiting request looks again after a share of what it has waited, so that a long wait needs few reads. */
const POLL = { leastMs: 20, share: 0.2, mostMs: 1000 };
/** The rest of a request's time is kept for its call. */
const SHARE_FOR_WAITING = 0.5;

const shortHash = (value: unknown): string => digest(value).slice(0, 16);

/** A row's samples hold only for its model at its prices. */
const keyOf = (row: Row): string =>
	shortHash([row.name, row.model, row.inputPrice, row.outputPrice]);

const covers = ({ of, name }: Cap, rowName: string): boolean => of !== 'row' || name === rowName;

export const hasBudget = (request: Budgeted): boolean => capsOf(request).length > 0;

/** A call that is about to be made. */
interface Planned extends Billed {
	prompt: Prompt;
}

interface Parts {
	deps: Deps;
	deadline: Deadline;
	log: AttemptLog;
}

/** Keeps one request within its caps. For a row that no cap covers, it does nothing. */
export class Budgets {
	/** For each row that was turned away, why. */
	private readonly denials = new Map<string, BudgetDenial>();
	private readonly caps: Cap[];
	private readonly reservations: Reservations;

	/** The call whose cost is reserved, and how many calls came before it. */
	private reserved?: { row: Row; promptUsd: number; index: number };

	constructor(
		private readonly request: Budgeted & { id: string },
		private readonly parts: Parts,
		private view: Snapshot,
	) {
		this.caps = capsOf(request);
		this.reservations = new Reservations(request.policy.chainName, request.id, parts.deps);
	}

	/** Of the denials, the one that ends first. */
	get denial(): BudgetDenial | undefined {
		return [...this.denials.values()].sort((a, b) => a.retryAt - b.retryAt)[0];
	}

	/** The caps that are nearly spent or that turned a call away, this request's calls included. */
	get alarming(): CapUse[] {
		const denials = [...this.denials.values()];
		const isHit = ({ of, name, period }: Cap) =>
			denials.some(({ cap }) => cap.of === of && cap.name === name && cap.period === period);
		return this.caps
			.map((cap) => ({ ...this.useOf(cap), isHit: isHit(cap) }))
			.filter((cap) => cap.isHit || isNearlySpent(cap));
	}

	/** The calls that a cap counted at the cautious price. */
	get unpriced(): Attempt[] {
		const assumed = this.parts.log.attempts.filter(({ usage }) => usage.assumed_cost_usd);
		return [...new Map(assumed.map(({ attempt }) => [attempt.provider, attempt])).values()];
	}

	get warnings(): string[] {
		const { policy } = this.request;
		const idle = payerOf(policy) ? [] : callerCaps(policy, '');
		return [
			...this.unpriced.map(({ provider }) => `${provider}: ${NO_PRICE}`),
			...idle.map((cap) => `${labelOf(cap)} did not apply: the request has no Cache Scope.`),
		];
	}

	get unsavedCaps(): CellValue[] {
		return unsavedCaps(this.request, this.view, this.parts.deps.origin?.nodeId);
	}

	isCapped(row: Row): boolean {
		return this.caps.some((cap) => covers(cap, row.name));
	}

	/** Whether the spend that was last read leaves room for the call. It asks the store nothing. */
	allows(call: Planned): boolean {
		return !this.isCapped(call.row) || !this.overspending(this.claimFor(call));
	}

	/** Why the call may not be made, if `allows` is false. The denial is kept for the result and the alerts. */
	turnAway(call: Planned): BudgetDenial | undefined {
		if (!this.isCapped(call.row)) return undefined;
		return this.noted(call.row, this.overspending(this.claimFor(call)));
	}

	/** Reserves a call's likely cost. If only other reservations are in the way, it waits for them. */
	async reserve(call: Planned, onWait: () => void): Promise<BudgetDenial | undefined> {
		if (!this.isCapped(call.row)) return undefined;
		return this.noted(call.row, await this.waitForRoom(call, onWait));
	}

	/** After a call that gave no answer, or was not made. The request may go on for long, and others need the room. */
	async settleAtOnce(): Promise<void> {
		if (!this.reserved) return;
		this.settle();
		await this.parts.deadline.pausedFor(this.reservations.save());
	}

	/** Call once the request is logged. */
	release(): Promise<void> {
		this.settle();
		return this.reservations.release(this.ownUsd());
	}

	private settle(): void {
		if (!this.reserved) return;
		const { row, promptUsd, index } = this.reserved;
		this.reserved = undefined;
		const call = this.parts.log.attempts[index];
		const usd = call ? countedUsd(call.usage) : 0;
		const reason = call?.attempt.fail_reason;
		const hasReplied = call && (!reason || FAILURES[reason].countsAs === 'success');
		this.reservations.settle(usd, hasReplied ? [keyOf(row), [promptUsd, usd]] : undefined);
	}

	private noted(row: Row, denial?: BudgetDenial): BudgetDenial | undefined {
		if (denial) this.denials.set(row.name, denial);
		return denial;
	}

	private async waitForRoom(call: Planned, onWait: () => void): Promise<BudgetDenial | undefined> {
		const { deps, deadline, log } = this.parts;
		const limitMs = Math.min(deadline.patienceMs, deadline.remainingMs * SHARE_FOR_WAITING);
		for (let waitedMs = 0, reads = 0; ; reads++) {
			const claim = this.claimFor(call);
			const denial = this.overspending(claim);
			if (denial || claim.caps.length === 0) return denial;

			const crowded =
				crowdedCap(this.ledger, claim, this.view.now) ??
				(await deadline.pausedFor(this.reservations.take(claim)));
			if (!crowded) {
				this.reserved = { row: call.row, promptUsd: claim.promptUsd, index: log.attempts.length };
				return undefined;
			}
			// The first look may be old, so a new one is taken before any wait.
			if (reads > 0) {
				if (waitedMs >= limitMs) return crowdedDenial(crowded, this.view.now);
				const pollMs = Math.min(POLL.mostMs, Math.max(POLL.leastMs, waitedMs * POLL.share));
				await sleep(pollMs, deps);
				onWait();
				deadline.countWait(pollMs);
				waitedMs += pollMs;
			}
			const reading = deps.store.read(this.request.policy.chainName, {
				spend: spendQuery(this.caps),
			});
			this.view = await deadline.pausedFor(reading);
		}
	}

	private get ledger() {
		return valueOf(this.view.cells, ledgerCell(this.request.policy.chainName)) ?? EMPTY_LEDGER;
	}

	/** What this request's calls add to a cap, or to any. */
	private ownUsd(cap?: Cap): number {
		const calls = this.parts.log.attempts.filter(
			({ attempt }) => !cap || covers(cap, attempt.provider),
		);
		return sumBy(calls, ({ usage }) => countedUsd(usage));
	}

	private useOf(cap: Cap): CapUse {
		return withMore(useOf(cap, this.view.spend), this.ownUsd(cap));
	}

	private claimFor(call: Planned): Claim {
		const { row, prompt } = call;
		const { ledger } = this;
		const payer = payerOf(this.request.policy);
		const costOf = (tokens: Tokens) =>
			knownCost(call, tokens, this.parts.deps.listPrice) ?? cautiousCost(row, tokens);
		const input = estimateInput(prompt);
		const limit = Math.min(
			prompt.params?.maxTokens ?? Infinity,
			row.maxTokens ?? LONG_ANSWER_TOKENS,
		);
		const atLimitUsd = costOf({ input, output: limit });
		const costs = forecast(costOf({ input, output: 0 }), atLimitUsd, samplesOf(ledger, keyOf(row)));
		// A free row spends nothing, so only a cap of 0, which says to call nobody, stops it.
		const caps = this.caps
			.filter((cap) => covers(cap, row.name) && (atLimitUsd > 0 || cap.capUsd === 0))
			.map((cap) => this.useOf(cap));
		return {
			...costs,
			caps,
			holder: this.request.id,
			row: row.name,
			caller: payer && shortHash(payer),
			releasedUsd: ledger.releasedUsd,
		};
	}

	/** Where several caps have no room, the one that lasts longest. */
	private overspending(claim: Claim): BudgetDenial | undefined {
		return claim.caps
			.filter((cap) => !hasRoomFor(leastFor(claim, cap), cap))
			.map((cap) => spentDenial(cap, leastFor(claim, cap), this.view.now))
			.sort((a, b) => b.retryAt - a.retryAt)[0];
	}
}
