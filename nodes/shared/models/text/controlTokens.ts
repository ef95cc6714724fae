import { anyOf } from '../../base/text';
import { parseJson } from '../../base/json';
import { BOX_TOKENS, END_TOKENS, findOutsideCode, isMention } from './markup';

const END_TOKEN = new RegExp(anyOf(END_TOKENS));
const BOX_TOKEN = new RegExp(anyOf(BOX_TOKENS));

/** After a real end token comes nothing, another one, or a turn that the model made up. */
const NEXT_TURN =
	/^\s*($|<[|｜]|<s>|<\/s>|<eos>|<(start|end)_of_turn>|<turn\||<seed:|\[\||\[INST\])/;
/** If the answer has one of these openers, an end token closes it and is part of the text. */
const OPENED = /<s[ >]|<\|(im_start|start|start_header_id|system)\|>|<start_of_turn>|\[INST\]/;

function beforeEndToken(text: string): string {
	const token = findOutsideCode(text, END_TOKEN).find(
		(match) => !isMention(text, match) && NEXT_TURN.test(text.slice(match.index + match[0].length)),
	);
	const answer = text.slice(0, token?.index);
	return token && !OPENED.test(answer) ? answer : text;
}

function withoutBoxes(text: string): string {
	const [opening, closing, ...more] = findOutsideCode(text, BOX_TOKEN);
	if (!opening || !closing || opening[0] === closing[0] || more.length > 0) return text;
	const boxed = text.slice(opening.index + opening[0].length, closing.index);
	// Spaces inside the box are those of a sentence that names both tokens.
	if (/^[ "',]/.test(boxed) && /[ "']$/.test(boxed)) return text;
	return text.slice(0, opening.index) + boxed + text.slice(closing.index + closing[0].length);
}

/** Removes the chat template's tokens that a server failed to stop at or to drop. */
export function withoutControlTokens(text: string): string {
	const answer = withoutBoxes(beforeEndToken(text));
	return answer === text || parseJson(text) !== undefined ? text : answer.trim();
}
