/** What a server puts between its own words and a quotation. An apostrophe does not count. */
const QUOTATION_START =
	/["`“‘«「『:：=(（[{\n…]|(?<![a-z])'|\\[nrt]|\.{3}|\b(?:near|got|received|value|text|content|contains) /i;
/** A gateway's words before the error that it passes on. */
const RELAY = /(error|exception|said|returned|upstream|错误|失败|["']message)[\W\d]*$/i;
const ABOUT_THE_INPUT =
	/validation|pars(e|ing)|input|prompt|flagged|value|content|received|\bgot\b|messages|输入|内容/i;
/** With these statuses, an error may quote the request without marking the quotation. */
const QUOTING_STATUSES = [400, 422, 500];

const WORD = /[\p{L}\p{N}]+/gu;
/** Between two words, in the JSON text of a prompt. */
const GAP = String.raw`(?:\\[nrt]|[^\p{L}\p{N}]){0,40}`;
const WORDS_BEFORE = 3;

/**
 * Whether a phrase in an error message only quotes the prompt. A quoted "invalid API key" must not
 * count as that error, and the real error must count even if the prompt has the same words.
 */
export function isEcho(match: RegExpExecArray, status: number, asked: string): boolean {
	const lead = match.input.slice(0, match.index);
	const quoted = lead.split(QUOTATION_START).at(-1) ?? '';
	const intro = lead.slice(0, lead.length - quoted.length);
	const mayQuote = intro !== '' && QUOTING_STATUSES.includes(status) && !RELAY.test(intro);
	if (!mayQuote && !ABOUT_THE_INPUT.test(intro)) return false;

	const before = (quoted.match(WORD) ?? []).slice(-WORDS_BEFORE);
	return new RegExp([...before, ...(match[0].match(WORD) ?? [])].join(GAP), 'iu').test(asked);
}
