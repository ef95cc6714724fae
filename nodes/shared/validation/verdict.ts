import type { FailReason, Failure } from '../chat/failures';

export type Verdict = { parsed: unknown } | { failure: Failure };

const USUAL_REMEDY = 'If this is frequent, ask for it in the prompt or relax the rule.';
export const TRY_ANOTHER_MODEL = 'If this is frequent, use another model in this row.';

/** A failed check. The model is told the cause; the owner also gets the remedy. */
export const fault = (reason: FailReason, cause: string, remedy = USUAL_REMEDY): Verdict => ({
	failure: { reason, correction: cause, message: `${cause} ${remedy}` },
});
