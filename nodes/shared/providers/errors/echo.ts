/** What a server puts between its own words and a quotation. An apostrophe does not count. */
const QUOTATION_START =
	/["`“‘«「:=([{\n…]|(?<![a-z])'|\\[nrt]|\.{3}|\b(?:near|got|received|value|text|content|contains) /i;
/** A gateway's words before the error that it passes on. */
const RELAY = /(error|exception|said|returned|upstream|["']message)[\W\d]*$/i;
const ABOUT_THE_INPUT = /validation|pars(e|ing)|input|value|content|received|\bgot\b|messages/i;

const WORD = /[\p{L}\p{N}]+/gu;
/** Between two words, in the JSON text of a request. */
const GAP = String.raw`(?:\\[nrt]|[\W_]){0,12}`;
const WORDS_BEFORE = 3;

/**
 * Whether a phrase in an error message only quotes the request. A prompt about a bad key is not
 * one, and a real error stays real when the prompt is about it.
 */
export function isEcho(message: string, match: RegExpExecArray, asked: string): boolean {
	const lead = message.slice(0, match.index);
	const quoted = lead.split(QUOTATION_START).at(-1) ?? '';
	const intro = lead.slice(0, lead.length - quoted.length);
	if (!intro || (RELAY.test(intro) && !ABOUT_THE_INPUT.test(intro))) return false;

	const before = (quoted.match(WORD) ?? []).slice(-WORDS_BEFORE);
	return new RegExp([...before, ...(match[0].match(WORD) ?? [])].join(GAP), 'i').test(asked);
}
