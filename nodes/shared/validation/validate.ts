import { withDigitStrings } from '../base/longNumber';
import { clip, messageOf, quoted } from '../base/text';
import type { Tool } from '../chat/conversation';
import type { Reply } from '../chat/model';
import { findRefusal } from './refusal';
import { findLoop } from './repetition';
import type { Rules, Validate } from './rules';
import { jsonVerdict, keywordVerdict } from './slowChecks';
import { validateToolCalls } from './toolCalls';
import { fault, TRY_ANOTHER_MODEL, type Verdict } from './verdict';

const VISIBLE = /[^\s\p{Cc}\p{Cf}]/u;

type Check = (text: string, rules: Rules) => Verdict | undefined;

const checkRefusal: Check = (text, rules) => {
	const keyword = findRefusal(text, rules);
	if (keyword === undefined) return undefined;
	const remedy = 'Rephrase the prompt, or change the refusal keywords if this was an answer.';
	return fault('refusal', `The answer opens with the refusal ${quoted([keyword])}.`, remedy);
};

const checkLoop: Check = (text, { requireJson }) => {
	// Required JSON is judged by its own check: a loop inside it never closes, and one after it is dropped.
	const loop = requireJson ? undefined : findLoop(text);
	if (!loop) return undefined;
	const unit = quoted([loop.unit.replace(/\s+/g, ' ').trim().toWellFormed()]);
	const message = `The model fell into a loop, and wrote ${unit} at least ${loop.repeats} times. ${TRY_ANOTHER_MODEL}`;
	return { failure: { reason: 'bad_response', message, countsAs: 'success' } };
};

function countCodePoints(text: string): number {
	let count = 0;
	for (let at = 0; at < text.length; count++) at += (text.codePointAt(at) ?? 0) > 0xffff ? 2 : 1;
	return count;
}

const checkLength: Check = (text, { minChars, maxChars }) => {
	// A character takes one unit or two, so most answers need no counting.
	if (text.length >= minChars * 2 && text.length <= maxChars) return undefined;
	const length = countCodePoints(text);
	const has = `The answer has ${length} characters`;
	if (length < minChars) return fault('too_short', `${has} and must have at least ${minChars}.`);
	if (length > maxChars) return fault('too_long', `${has} and may have at most ${maxChars}.`);
	return undefined;
};

async function askProgram(validate: Validate, output: string, parsed: unknown): Promise<Verdict> {
	let opinion;
	try {
		opinion = await validate({ output, parsed: withDigitStrings(parsed) });
	} catch (error) {
		// An error is a rejection, since most schema libraries reject by throwing.
		opinion = messageOf(error);
	}
	if (opinion === true || opinion === undefined) return { parsed };
	return fault('rejected', clip(String(opinion || 'The answer did not pass validation.'), 2000));
}

export async function validateText(text: string, rules: Rules): Promise<Verdict> {
	if (!VISIBLE.test(text)) return fault('empty', 'The answer is empty.', TRY_ANOTHER_MODEL);
	const flaw =
		checkRefusal(text, rules) ??
		checkLength(text, rules) ??
		(await keywordVerdict(text, rules)) ??
		checkLoop(text, rules);
	if (flaw) return flaw;
	const verdict = rules.requireJson ? await jsonVerdict(text, rules) : { parsed: null };
	if ('failure' in verdict || !rules.validate) return verdict;
	return askProgram(rules.validate, text, verdict.parsed);
}

/** Tool calls skip the rules for text, since they are a step towards the answer. */
export async function validateReply(reply: Reply, rules: Rules, tools: Tool[]): Promise<Verdict> {
	// The caller's own limit left no room for text.
	if (reply.isCut && reply.text === '') return { parsed: null };
	return reply.toolCalls.length > 0
		? validateToolCalls(reply.toolCalls, tools)
		: validateText(reply.text, rules);
}
