import { Field } from '../options/field';
import { LIMITS } from '../options/limits';
import { TUNING_OPTIONS } from '../options/row';

const MOST_STOP_TEXTS = 16;

/** Not trimmed, since a line break is a common stop text. */
function readStop(field: Field): string[] | undefined {
	const written: unknown[] = field.isGiven ? [field.value].flat() : [];
	if (written.length > MOST_STOP_TEXTS) field.fail(`is over the limit of ${MOST_STOP_TEXTS} texts`);
	const texts = written.map((text) =>
		typeof text === 'string' && text.length <= LIMITS.entryLength
			? text
			: field.fail(`must be text of at most ${LIMITS.entryLength} characters, or a list of such`),
	);
	return texts.length > 0 ? texts : undefined;
}

/** Vendors' further levels, each with the nearest of ours. */
const OTHER_EFFORTS = new Map([
	['minimal', 'none'],
	['xhigh', 'high'],
	['max', 'high'],
	['default', ''],
	['auto', ''],
]);

function readEffort({ name, value }: Field) {
	const nearest =
		typeof value === 'string' ? OTHER_EFFORTS.get(value.trim().toLowerCase()) : undefined;
	return TUNING_OPTIONS.reasoningEffort.kind.read(new Field(name, nearest ?? value));
}

/** Many clients always send the value that asks for nothing, and some models refuse even that. */
const unless = (neutral: number, value?: number) => (value === neutral ? undefined : value);

const readPenalty = (field: Field) => unless(0, field.number({ min: -2, max: 2 }));

/**
 * How a model is asked to write, each with the reader of a caller's value. A new parameter needs a
 * key here, its name in each protocol that has it, and a pattern in models/errors/refusals.ts.
 */
export const PARAMS = {
	maxTokens: (field: Field) => TUNING_OPTIONS.maxTokens.kind.read(field),
	temperature: (field: Field) => TUNING_OPTIONS.temperature.kind.read(field),
	/** Texts at which the model stops writing. */
	stop: readStop,
	reasoningEffort: readEffort,
	topP: (field: Field) => unless(1, field.number({ min: 0, max: 1 })),
	seed: (field: Field) => unless(-1, field.number({ min: -(2 ** 63), max: 2 ** 64, whole: true })),
	frequencyPenalty: readPenalty,
	presencePenalty: readPenalty,
	verbosity: (field: Field) => field.oneOf(['low', 'medium', 'high']),
	/** False asks for one tool call at a time. */
	parallelToolCalls: (field: Field) => (field.boolean() === false ? false : undefined),
};

export type Params = { [Key in keyof typeof PARAMS]?: ReturnType<(typeof PARAMS)[Key]> };

export type Effort = NonNullable<Params['reasoningEffort']>;

export const PARAM_KEYS = Object.keys(PARAMS) as Array<keyof Params>;

/** The caller's values over the owner's, except that the owner's output limit can only be lowered. */
export function mergeParams(owner: Params, caller: Params = {}): Params {
	const merged: Record<string, unknown> = {};
	for (const key of PARAM_KEYS) merged[key] = caller[key] ?? owner[key];
	const limit = Math.min(owner.maxTokens ?? Infinity, caller.maxTokens ?? Infinity);
	return { ...merged, maxTokens: limit < Infinity ? limit : undefined };
}
