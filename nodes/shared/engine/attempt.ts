import type { Allowance } from './budget';
import type { Finding } from './circuit';
import { TIMED_OUT, within } from './clock';
import type { Prompt } from './conversation';
import { FAILURES, type Failure, type RefusedFeature } from './failures';
import type { Policy } from './policy';
import type { Connection, Outcome, Reply, Row } from './row';
import type { Run } from './run';
import { messageOf, seconds } from './text';
import { validateReply } from './validation/validate';

export interface Answer {
	reply: Reply;
	parsed: unknown;
	model: string;
}

export interface Rejection {
	failure: Failure;
	finding: Finding;
	/** What the model wrote, to show it in a repair. */
	text: string;
}

export interface Call {
	row: Row;
	connection: Connection;
	prompt: Prompt;
	without: readonly RefusedFeature[];
	allowance: Allowance;
}

function findingOf(
	{ reason, waitMs, rowIsUp }: Failure,
	{ fair }: Allowance,
	policy: Policy,
): Finding {
	if (rowIsUp) return { type: 'up' };
	const type = reason === 'timeout' && !fair ? 'unknown' : FAILURES[reason].health;
	if (type === 'limited') return { type, waitMs: waitMs ?? policy.rateLimitCooldownMs };
	if (type !== 'down') return { type };
	return { type, cause: reason, threshold: policy.failureThreshold, cooldownMs: policy.cooldownMs };
}

const timeout = ({ ms, limit }: Allowance): Failure => ({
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
	const { row, connection, prompt, without, allowance } = call;
	const startedAt = run.clock.now();
	let httpStatus: number | null = null;
	let outcome: Outcome | undefined;

	const callAndValidate = async (signal: AbortSignal) => {
		try {
			const onStatus = (status: number) => (httpStatus = status);
			outcome = await connection.call(prompt, { signal, without, onStatus });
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
		run.journal.called(row, { ...facts, failure });
		const text = 'reply' in ending ? ending.reply.text : '';
		return { failure, text, finding: findingOf(failure, allowance, run.policy) };
	}
	run.journal.called(row, facts);
	return { reply: ending.reply, parsed: ending.parsed, model: model || row.model };
}
