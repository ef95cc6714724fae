import { sleep } from '../../base/clock';
import { sumBy } from '../../base/collections';
import { digest } from '../../base/digest';
import type { Prompt } from '../../chat/conversation';
import type { Model, Row, Tokens } from '../../chat/model';
import { valueOf } from '../cells';
import { countedUsd, type Attempt, type CallUsage } from '../result';
import type { RunContext } from '../runContext';
import type { Snapshot } from '../store';
import { allCaps, hasRoomFor, isNearlySpent, payerOf, spendQuery, useOf, withMore } from './caps';
import type { Cap, CapUse } from './caps';
import { cautiousCost, knownCost, NO_PRICE } from './cost';
import { estimateInput } from './estimates';
import { forecast } from './forecast';
import { crowdedCap, EMPTY_LEDGER, leastFor, ledgerCell, samplesOf, type Claim } from './ledger';
import { crowdedDenial, labelOf, spentDenial, type BudgetDenial } from './denial';
import { Reservations } from './reservations';

/** Stands in for the output limit of a row that has none. */
const LONG_ANSWER_TOKENS = 16_000;
/** A waiting request looks again after a share of what it has waited, so that a long wait needs few reads. */
const POLL = { leastMs: 20, share: 0.2, mostMs: 1000 };
/** The rest of a request's time is kept for its call. */
const SHARE_FOR_WAITING = 0.5;

interface Call {
	row: Row;
	model: Model;
	prompt: Prompt;
}

const shortHash = (value: unknown): string => digest(value).slice(0, 16);

const covers = ({ of, name }: Cap, rowName: string): boolean => of !== 'row' || name === rowName;

/** Keeps one request within its caps. A call to a row that no cap covers is only priced. */
export class Budgets {
	readonly reservations: Reservations;
	private view: Snapshot;

	constructor(
		private readonly run: RunContext,
		private readonly caps: Cap[],
	) {
		this.view = run.snapshot;
		this.reservations = new Reservations(run);
	}

	/** The caps that are nearly spent or that turned a call away, this request's calls included. */
	get alarming(): CapUse[] {
		const isHit = ({ of, name, period }: Cap) =>
			this.run.log.budgetDenials.some(
				({ cap }) => cap.of === of && cap.name === name && cap.period === period,
			);
		return this.caps
			.map((cap) => ({ ...this.useOf(cap), isHit: isHit(cap) }))
			.filter((cap) => cap.isHit || isNearlySpent(cap));
	}

	/** The calls that a cap counted at the cautious price. */
	get unpriced(): Attempt[] {
		const assumed = this.run.log.attempts.filter(({ usage }) => usage.assumed_cost_usd);
		return [...new Map(assumed.map(({ attempt }) => [attempt.provider, attempt])).values()];
	}

	get warnings(): string[] {
		const { request } = this.run;
		const idle = payerOf(request.policy) ? [] : allCaps(request).filter(({ name }) => name === '');
		return [
			...this.unpriced.map(({ provider }) => `${provider}: ${NO_PRICE}`),
			...idle.map((cap) => `${labelOf(cap)} did not apply: the request has no Cache Scope.`),
		];
	}

	/** What a finished call used. Where its price is not known and a cap covers it, a cautious one counts. */
	usageOf({ row, model }: Call, tokens: Tokens, modelId?: string): CallUsage {
		const costUsd = knownCost({ row, url: model.url, modelId }, tokens, this.run.deps.listPrice);
		const isAssumed = costUsd === undefined && this.isCapped(row);
		return {
			input_tokens: tokens.input,
			output_tokens: tokens.output,
			cost_usd: costUsd ?? null,
			...(tokens.isEstimate && { estimated: true }),
			...(isAssumed && { assumed_cost_usd: cautiousCost(row, tokens) }),
		};
	}

	/** Why the spend that was last read leaves no room for the call, if so. It asks the store nothing. */
	denialFor(call: Call): BudgetDenial | undefined {
		return this.isCapped(call.row) ? this.overspending(this.claimFor(call)) : undefined;
	}

	/** Reserves a call's likely cost. If only other reservations are in the way, it waits for them. */
	async reserve(call: Call, onWait: () => void): Promise<BudgetDenial | undefined> {
		if (!this.isCapped(call.row)) return undefined;
		const { request, deps, store, deadline } = this.run;
		const limitMs = Math.min(deadline.patienceMs, deadline.remainingMs * SHARE_FOR_WAITING);
		for (let waitedMs = 0, reads = 0; ; reads++) {
			const claim = this.claimFor(call);
			const denial = this.overspending(claim);
			if (denial || claim.caps.length === 0) return denial;

			const crowded =
				crowdedCap(this.ledger, claim, this.view.now) ?? (await this.reservations.take(claim));
			if (!crowded) return undefined;
			// The first look may be old, so a new one is taken before any wait.
			if (reads > 0) {
				if (waitedMs >= limitMs) return crowdedDenial(crowded, this.view.now);
				const pollMs = Math.min(POLL.mostMs, Math.max(POLL.leastMs, waitedMs * POLL.share));
				await sleep(pollMs, deps);
				onWait();
				deadline.countWait(pollMs);
				waitedMs += pollMs;
			}
			this.view = await store.read(request.policy.chainName, { spend: spendQuery(this.caps) });
		}
	}

	private isCapped(row: Row): boolean {
		return this.caps.some((cap) => covers(cap, row.name));
	}

	private get ledger() {
		return valueOf(this.view.cells, ledgerCell(this.run.request.policy.chainName)) ?? EMPTY_LEDGER;
	}

	/** With what this request's calls add to it. */
	private useOf(cap: Cap): CapUse {
		const calls = this.run.log.attempts.filter(({ attempt }) => covers(cap, attempt.provider));
		const ownUsd = sumBy(calls, ({ usage }) => countedUsd(usage));
		return withMore(useOf(cap, this.view.spend), ownUsd);
	}

	private claimFor(call: Call): Claim {
		const { row, prompt } = call;
		const { request } = this.run;
		const { ledger } = this;
		const payer = payerOf(request.policy);
		const costOf = (tokens: Tokens) => countedUsd(this.usageOf(call, tokens));
		const input = estimateInput(prompt);
		const limit = Math.min(
			prompt.params?.maxTokens ?? Infinity,
			row.maxTokens ?? LONG_ANSWER_TOKENS,
		);
		const atLimitUsd = costOf({ input, output: limit });
		const rowKey = shortHash([row.name, row.model, row.inputPrice, row.outputPrice]);
		// A free row spends nothing, so only a cap of 0, which says to call nobody, stops it.
		const caps = this.caps
			.filter((cap) => covers(cap, row.name) && (atLimitUsd > 0 || cap.capUsd === 0))
			.map((cap) => this.useOf(cap));
		return {
			...forecast(costOf({ input, output: 0 }), atLimitUsd, samplesOf(ledger, rowKey)),
			caps,
			rowKey,
			holder: request.id,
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
