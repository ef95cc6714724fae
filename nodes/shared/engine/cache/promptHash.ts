import { setImmediate as nextPass } from 'node:timers/promises';
import { sumBy } from '../../base/collections';
import { digest } from '../../base/digest';
import { lastMarkOn, withoutMark } from '../../chat/cacheMarks';
import { textOf, textParts, type Part, type Prompt } from '../../chat/conversation';
import type { ResolvedRequest } from '../resolvedRequest';

/** From this many characters, a few requests that start together would stall the process. */
const HUGE_PROMPT = 2_000_000;

/** Gives a request's `prompt_hash`, which is worked out once. */
export type PromptHash = () => string;

/** The parts as they are read without cache marks, which change no answer. */
function unmarked(parts: Part[]): Part[] {
	if (!lastMarkOn(parts)) return parts;
	return parts.every(({ type }) => type === 'text')
		? textParts(textOf(parts))
		: parts.map(withoutMark);
}

/** Stored answers are found by this hash. Changing what goes into it would orphan them all. */
function hashOf({ policy, prompt, rules, rows }: ResolvedRequest): string {
	const messages = prompt.messages.map(({ role, parts }) => [role, unmarked(parts)]);
	const { minChars, maxChars, requiredKeywords, forbiddenKeywords, requiredKeys } = rules;
	const { refusalKeywords, defaultRefusals, requireJson, schemas } = rules;
	const checks = [
		[minChars, maxChars, requiredKeywords, forbiddenKeywords, refusalKeywords, defaultRefusals],
		[requireJson, requiredKeys, schemas.map((schema) => schema.text)],
	];
	const scope = policy.cacheScope === false ? null : (policy.cacheScope ?? '');
	const same = [policy.chainName, scope, prompt.system, messages, checks];
	const contexts = rows.flatMap(({ name, callerContext }) =>
		callerContext ? JSON.stringify([name, callerContext]) : [],
	);
	const stop = prompt.params?.stop ?? [];
	return digest([...same, ...contexts.sort(), ...(stop.length > 0 ? [stop] : [])]);
}

function lengthOf(part: Part): number {
	if (part.type === 'text') return part.text.length;
	if (part.type === 'toolResult') return part.output.length;
	return part.type === 'file' ? part.base64.length : 0;
}

const isHuge = ({ system, messages }: Prompt): boolean =>
	system.length + sumBy(messages, ({ parts }) => sumBy(parts, lengthOf)) > HUGE_PROMPT;

/**
 * Unless the hash is asked for sooner, it is worked out while the provider answers. That of a huge
 * prompt is worked out at once, under the router's guard against stalls.
 */
export function startHashing(request: ResolvedRequest): PromptHash {
	let known = isHuge(request.prompt) ? hashOf(request) : undefined;
	const promptHash = () => (known ??= hashOf(request));
	// An error is thrown again to whoever asks for the hash.
	nextPass()
		.then(promptHash)
		.catch(() => undefined);
	return promptHash;
}
