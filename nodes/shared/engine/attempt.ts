import { TIMED_OUT, within } from '../base/clock';
import { messageOf, seconds } from '../base/text';
import type { Outcome } from './breaker/circuit';
import type { Prompt } from './conversation';
import type { AttemptTimeout } from './deadline';
import { FAILURES, type Failure, type UnsupportedParam } from './failures';
import type { Connection, ItemResult, Reply, Row } from './model';
import type { Policy } from './policy';
import type { Run } from './run';
import { validateReply } from './validation/validate';

export interface Answer {
	reply: Reply;
	parsed: unknown;
	model: string;
}

export interface Rejection {
	failure: Failure;
	finding: Outcome;
	/** What the model wrote, to show it in a repair. */
	text: string;
}

export interface Call {
	row: Row;
	connection: Connection;
	prompt: Prompt;
	omit: readonly UnsupportedParam[];
	allowance: AttemptTimeout;
}

function findingOf(
	{ reason, waitMs, rowIsUp }: Failure,
	{ fair }: AttemptTimeout,
	policy: Policy,
): Outcome {
	if (rowIsUp) return { type: 'up' };
	const type = reason === 'timeout' && !fair ? 'unknown' : FAILURES[reason].health;
	if (type === 'limited') return { type, waitMs: waitMs ?? policy.rateLimitCooldownMs };
	if (type !== 'down') return { type };
	return { type, cause: reason, threshold: policy.failureThreshold, cooldownMs: policy.cooldownMs };
}

const timeout = ({ ms, limit }: AttemptTimeout): Failure => ({
	reason: 'timeout',
	message: `No whole reply came within ${seconds(ms)}, which is ${limit}. Raise it if the model needs longer.`,
});

const SLOW_VALIDATE: Failure = {
	reason: 'timeout',
	message: 'The model answered, but the validate function did not finish within the timeout.',
	rowIsUp: true,
};

/** One call and its validation, written to the journal. Only stopping the request throws. */
export async function attempt(run: Run, call: Call): Promise<Answer | Rejection> {
	const { row, connection, prompt, omit, allowance } = call;
	const startedAt = run.clock.now();
	let httpStatus: number | null = null;
	let outcome: ItemResult | undefined;

	const callAndValidate = async (signal: AbortSignal) => {
		try {
			const onStatus = (status: number) => (httpStatus = status);
			outcome = await connection.call(prompt, { signal, omit, onStatus });
			if ('failure' in outcome) return outcome;
			const verdict = await validateReply(outcome.reply, run.rules, prompt.tools);
			return { reply: outcome.reply, ...verdict };
		} catch (error) {
			const message = `Something unforeseen went wrong: ${messageOf(error)}. Please report it.`;
			return { failure: { reason: 'internal_error', message } satisfies Failure };
		}
	};

	const finished = await within(allowance.ms, run, callAndValidate);
	const ending =
		finished === TIMED_OUT ? { failure: outcome ? SLOW_VALIDATE : timeout(allowance) } : finished;
	const { model, tokens } = outcome ?? {};
	const facts = { httpStatus, model, tokens, latencyMs: run.clock.now() - startedAt };

	if ('failure' in ending) {
		const { failure } = ending;
		run.log.called(row, { ...facts, failure });
		const text = 'reply' in ending ? ending.reply.text : '';
		return { failure, text, finding: findingOf(failure, allowance, run.policy) };
	}
	run.log.called(row, facts);
	return { reply: ending.reply, parsed: ending.parsed, model: model || row.model };
}
