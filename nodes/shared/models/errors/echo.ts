/** What a server puts between its own words and a quotation. An apostrophe does not count. */
const QUOTATION_START =
	/["`“‘«「『:：=(（[{\n…]|(?<![a-z])'|\\[nrt]|\.{3}|\b(?:near|got|received|value|text|content|contains) /i;
/** A gateway's words before the error that it passes on. */
const RELAY = /(error|exception|said|returned|upstream|错误|失败|["']message)[\W\d]*$/i;
const ABOUT_THE_INPUT =
	/validation|pars(e|ing)|input|prompt|flagged|value|content|received|\bgot\b|messages|输入|内容/i;
/** With these, servers quote a request that they could not take, and may not say that they do. */
const QUOTING_STATUSES = [400, 422, 500];

const WORD = /[\p{L}\p{N}]+/gu;
/** Between two words, in the JSON text of a request. */
const GAP = String.raw`(?:\\[nrt]|[^\p{L}\p{N}]){0,40}`;
const WORDS_BEFORE = 3;

/**
 * Whether a phrase in an error message only quotes the request. A prompt about a bad key is not
 * one, and a real error stays real when the prompt is about it.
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
