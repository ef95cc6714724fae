import { TIMED_OUT, within } from '../../base/clock';
import { digest } from '../../base/digest';
import { involvesTools } from '../../chat/conversation';
import type { Model, Row } from '../../chat/model';
import { validateText } from '../../validation/validate';
import { loadModel, LOOK_AHEAD_MS } from '../rows/loadModel';
import { cacheLifeMs, isDrill } from '../policy';
import { startHashing, type PromptHash } from './promptHash';
import type { ResolvedRequest } from '../resolvedRequest';
import type { Result } from '../result';
import type { AnswerQuery, StoredAnswer } from '../store';
import type { Deps } from '../deps';

const LONGEST_RECHECK_MS = 1000;

const NO_SCOPE =
	'The Cache Scope came out empty or as a placeholder such as [object Object], so no answer was read from or kept in the cache.';

type Reused = Pick<Result, 'output' | 'parsed' | 'final_provider' | 'model' | 'cache_age_seconds'>;

/** All that chooses a model and tunes it. A fresh answer is reused only if this is the same. */
const setUpOf = ({ rows, preferredRow, prompt }: ResolvedRequest): unknown[] => [
	rows.map(({ name, model, tuning }) => [name, model, tuning]),
	preferredRow,
	prompt.params ?? {},
];

/** The part of a source (see `sourceOf`) that a stale answer must share with the request too. */
export const contextOf = (source: string): string => source.split('\n')[1] ?? '';

/** One request's use of stored answers. Each of its times is zero where that use is ruled out. */
export class AnswerCache {
	readonly promptHash: PromptHash;
	readonly warnings: string[];
	readonly keepForMs: number;
	private readonly freshMs: number;
	private readonly staleMs: number;
	private readonly examples: string[];

	constructor(
		private readonly request: ResolvedRequest,
		private readonly deps: Deps,
	) {
		const { policy, prompt, rules } = request;
		const isUsable = policy.cacheScope !== false && !involvesTools(prompt) && !request.rehearsedRow;
		// A fresh answer would end a drill before it had rehearsed anything.
		const isReal = isUsable && !isDrill(policy);
		this.promptHash = startHashing(request);
		this.warnings = policy.cacheScope === false ? [NO_SCOPE] : [];
		this.keepForMs = isReal ? cacheLifeMs(policy) : 0;
		this.freshMs = isReal ? policy.freshCacheMs : 0;
		this.staleMs = isUsable ? policy.cacheWindowMs : 0;
		this.examples = rules.schemas.flatMap(({ example }) => example ?? []);
	}

	/** Waits for an identical request in flight, whose answer `answer` may then find in the fresh cache. */
	afterIdenticalRequest<T>(answer: () => Promise<T>): Promise<T> {
		const { request, deps } = this;
		if (this.freshMs === 0 || !deps.sharedCalls) return answer();
		const key = digest([this.promptHash(), setUpOf(request), this.examples]);
		// Half the total, so that there is still time to try if the other request fails.
		const limitMs = Math.min(request.policy.totalTimeoutMs / 2, request.longestWaitMs ?? Infinity);
		return deps.sharedCalls.run(key, limitMs, deps, answer);
	}

	/** For the request's first read of the store. */
	async freshQuery(): Promise<AnswerQuery | undefined> {
		if (this.freshMs === 0) return undefined;
		// Only stopping fails the query, and a stopped request must still get as far as the log.
		return this.query({ maxAgeMs: this.freshMs, exact: true }).catch(() => undefined);
	}

	async findStale(): Promise<Reused | undefined> {
		if (this.staleMs === 0) return undefined;
		const query = await this.query({ maxAgeMs: this.staleMs, exact: false });
		const { answer } = await this.deps.store.read(this.request.policy.chainName, { answer: query });
		return this.recheck(answer);
	}

	/** Checks a stored answer again, as the hash cannot cover a program's own validate function. */
	async recheck(stored?: StoredAnswer): Promise<Reused | undefined> {
		if (!stored) return undefined;
		const { output, provider, model, ageMs } = stored;
		const validate = () => validateText(output, this.request.rules);
		const verdict = await within(LONGEST_RECHECK_MS, this.deps, validate);
		if (verdict === TIMED_OUT || 'failure' in verdict) return undefined;
		const cache_age_seconds = Math.max(0, Math.floor(ageMs / 1000));
		return { output, parsed: verdict.parsed, final_provider: provider, model, cache_age_seconds };
	}

	/**
	 * Stored as `row_model`: the model, after a tab the set-up and the server, and on a new line the
	 * context, if any. That is what the model saw beside the prompt, and a stale answer must share it too.
	 */
	sourceOf({ row, model }: { row: Row; model?: Model }, examples = this.examples): string {
		const setUp = digest([setUpOf(this.request), model?.server]).slice(0, 16);
		const context = examples.length > 0 ? [model?.callerContext, examples] : model?.callerContext;
		return `${row.model}\t${setUp}${context ? `\n${digest(context)}` : ''}`;
	}

	private async query(wanted: Pick<AnswerQuery, 'maxAgeMs' | 'exact'>): Promise<AnswerQuery> {
		const rows = await this.loadRows();
		// An answer that was written without sight of a JSON example is still good as a stale one.
		const unguided = wanted.exact ? [] : rows.map((row) => this.sourceOf(row, []));
		const sources = [...new Set([...rows.map((row) => this.sourceOf(row)), ...unguided])];
		return { ...wanted, sources, promptHash: this.promptHash() };
	}

	/** The rows with their models. Only if none can be loaded do they count without. */
	private async loadRows() {
		const rows = await Promise.all(
			this.request.rows.map(async (row) => {
				const model = await loadModel(row, LOOK_AHEAD_MS, this.deps);
				return { row, model: 'problem' in model ? undefined : model };
			}),
		);
		const loaded = rows.filter(({ model }) => model);
		return loaded.length > 0 ? loaded : rows;
	}
}
