import { TIMED_OUT, within, type Timing } from '../base/clock';
import { involvesTools } from '../chat/conversation';
import { loadModel, LOOK_AHEAD_MS } from './loadModel';
import type { Model, Row } from '../chat/model';
import { cacheLifeMs, isDrill } from './policy';
import { digest, startHashing, type PromptHash } from './promptHash';
import type { Result } from './result';
import type { ResolvedRequest } from './request';
import type { AnswerQuery, StoredAnswer } from './store';
import type { Rules } from '../validation/rules';
import { validateText } from '../validation/validate';

const LONGEST_RECHECK_MS = 1000;

type Lookup = Omit<AnswerQuery, 'sources' | 'promptHash'> & { promptHash: PromptHash };

/** How one request may use the cache. */
export interface CachePlan {
	promptHash: PromptHash;
	fresh?: Lookup;
	stale?: Lookup;
	keepForMs: number;
	warnings: string[];
}

/** All that chooses a model and tunes it. A fresh answer is reused only if this is the same. */
const setUpOf = ({ rows, preferredRow, prompt }: ResolvedRequest): unknown[] => [
	rows.map(({ name, model, tuning }) => [name, model, tuning]),
	preferredRow,
	prompt.params ?? {},
];

const examplesOf = ({ rules }: ResolvedRequest): string[] =>
	rules.schemas.flatMap(({ example }) => example ?? []);

/**
 * Stored as `row_model`: the model, after a tab the set-up and the server, and on a new line the
 * context, if any. That is what the model saw beside the prompt, and a stale answer must share it too.
 */
export function sourceOf(
	request: ResolvedRequest,
	row: Row,
	model?: Model,
	examples = examplesOf(request),
): string {
	const setUp = digest([setUpOf(request), model?.server]).slice(0, 16);
	const context = examples.length > 0 ? [model?.callerContext, examples] : model?.callerContext;
	return `${row.model}\t${setUp}${context ? `\n${digest(context)}` : ''}`;
}

export const contextOf = (source: string): string => source.split('\n')[1] ?? '';

export function planCache(request: ResolvedRequest): CachePlan {
	const { policy, prompt } = request;
	const promptHash = startHashing(request);
	if (policy.cacheScope === false) {
		const warning =
			'The Cache Scope came out empty or as a placeholder such as [object Object], so no answer was read from or kept in the cache.';
		return { promptHash, keepForMs: 0, warnings: [warning] };
	}
	if (involvesTools(prompt)) return { promptHash, keepForMs: 0, warnings: [] };

	const { cacheWindowMs, freshCacheMs } = policy;
	const drill = isDrill(policy);
	return {
		promptHash,
		// A fresh answer would end a drill before it had rehearsed anything.
		...(freshCacheMs > 0 &&
			!drill && { fresh: { promptHash, maxAgeMs: freshCacheMs, exact: true } }),
		...(cacheWindowMs > 0 && { stale: { promptHash, maxAgeMs: cacheWindowMs, exact: false } }),
		keepForMs: drill ? 0 : cacheLifeMs(policy),
		warnings: [],
	};
}

/** Requests with the same key would find each other's answers in the fresh cache. */
export const sharingKey = (request: ResolvedRequest, { promptHash }: CachePlan): string =>
	digest([promptHash(), setUpOf(request), examplesOf(request)]);

/** The rows with their models. Only if none can be loaded do they count without. */
async function loadRows(request: ResolvedRequest, timing: Timing) {
	// A drill's row is not called, but its earlier answers count.
	const policy = { ...request.policy, simulateFailure: [] };
	const rows = await Promise.all(
		request.rows.map(async (row) => {
			const model = await loadModel(row, policy, LOOK_AHEAD_MS, timing);
			return { row, model: 'problem' in model ? undefined : model };
		}),
	);
	const loaded = rows.filter(({ model }) => model);
	return loaded.length > 0 ? loaded : rows;
}

export async function answerQuery(request: ResolvedRequest, lookup: Lookup, timing: Timing) {
	const rows = await loadRows(request, timing);
	const sources = rows.map(({ row, model }) => sourceOf(request, row, model));
	// An answer that was written without sight of a JSON example is still good as a stale one.
	const unguided = lookup.exact
		? []
		: rows.map(({ row, model }) => sourceOf(request, row, model, []));
	return {
		...lookup,
		promptHash: lookup.promptHash(),
		sources: [...new Set([...sources, ...unguided])],
	};
}

type Reused = Pick<Result, 'output' | 'parsed' | 'final_provider' | 'model' | 'cache_age_seconds'>;

/** Checks a stored answer again, as the hash cannot cover a program's own validate function. */
export async function reuse(
	stored: StoredAnswer | undefined,
	rules: Rules,
	timing: Timing,
): Promise<Reused | undefined> {
	if (!stored) return undefined;
	const { output, provider, model, ageMs } = stored;
	const verdict = await within(LONGEST_RECHECK_MS, timing, () => validateText(output, rules));
	if (verdict === TIMED_OUT || 'failure' in verdict) return undefined;
	const cache_age_seconds = Math.max(0, Math.floor(ageMs / 1000));
	return { output, parsed: verdict.parsed, final_provider: provider, model, cache_age_seconds };
}
