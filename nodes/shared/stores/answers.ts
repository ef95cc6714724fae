import { contextOf } from '../engine/cache';
import type { AnswerQuery, StoredAnswer } from '../engine/store';
import type { LogEntry } from './logEntry';

/** An answer dated further ahead than this was kept under a wrong clock, so its age is not known. */
export const CLOCK_SLACK_MS = 60_000;

export interface KeptAnswer extends Omit<StoredAnswer, 'ageMs'> {
	promptHash: string;
	source: string;
	at: number;
}

/** A request's answer, if it may be served again. */
export function answerOf({ row, answeredBy }: LogEntry, at: number): KeptAnswer | undefined {
	const { reusable, prompt_hash: promptHash, final_output: output, row_model: source = '' } = row;
	if (!reusable || !answeredBy || promptHash === null || output === null) return undefined;
	const { provider, model } = answeredBy;
	return { promptHash, source, at, output, provider, model: row.model ?? model };
}

/** Of a prompt's answers, newest first, the one that a query asks for. */
export function pickAnswer(
	answers: KeptAnswer[],
	{ maxAgeMs, sources, exact }: AnswerQuery,
	now: number,
): StoredAnswer | undefined {
	const contexts = sources.map(contextOf);
	const isOurs = ({ source }: KeptAnswer) =>
		exact ? sources.includes(source) : contexts.includes(contextOf(source));
	const answer = answers.find((one) => isOurs(one) && one.at < now + CLOCK_SLACK_MS);
	if (!answer || now - answer.at > maxAgeMs) return undefined;
	const { output, provider, model, at } = answer;
	return { output, provider, model, ageMs: now - at };
}
