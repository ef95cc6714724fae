/**
 * Schemas hold patterns written for Python, Java, Go and PHP. These are rewritten into JavaScript's
 * strict syntax, which has one reading, so that a verdict does not depend on the engine.
 */

import { messageOf, quoted } from '../base/text';

const LEADING_FLAGS = /^\(\?([imsu]+)\)/;
const ESCAPE = String.raw`\\Q.*?(?:\\E|$)|\\[pPxu]\{[^{}]*\}|\\[pP]\w|\\0[0-7]{1,2}|\\.`;
const POSIX_CLASS = String.raw`\[:\^?[a-z]+:\]`;
/** A whole character class is one token, since other rules hold inside it. */
const TOKEN = new RegExp(
	String.raw`${ESCAPE}|\[\]?(?:${POSIX_CLASS}|\\.|(?!${POSIX_CLASS})[^\\\]])*(?:\]|\\?$)|\(\?P<|\(\?P=\w+\)|\(\?#[^)]*\)?|\{(?:\d+,?\d*|,\d+)\}|[{}\]]`,
	'gs',
);
/** In a class. A set such as `\w` is one token with the dashes beside it, which make no range. */
const CLASS_TOKEN = new RegExp(
	String.raw`-?\\(?:[dswDSW]|[pP]\{[^{}]*\})-?|${ESCAPE}|${POSIX_CLASS}|\]`,
	'gs',
);

const POSIX_RANGES = new Map(
	Object.entries({
		alnum: '0-9A-Za-z',
		alpha: 'A-Za-z',
		ascii: '\\x00-\\x7f',
		blank: '\\t ',
		cntrl: '\\x00-\\x1f\\x7f',
		digit: '0-9',
		graph: '!-~',
		lower: 'a-z',
		print: ' -~',
		punct: '!-\\/:-@\\[-`{-~',
		space: '\\t-\\r ',
		upper: 'A-Z',
		word: '0-9A-Za-z_',
		xdigit: '0-9A-Fa-f',
	}).map(([name, ranges]) => [`[:${name}:]`, ranges]),
);

const byCode = (code: number): string => `\\u{${code.toString(16)}}`;
const literal = (text: string): string =>
	[...text].map((character) => byCode(character.codePointAt(0) ?? 0)).join('');

/** `\pL`, `\p{^L}` and `\p{Greek}`, as JavaScript spells them. */
function unicodeClass(escape: string): string {
	const name = escape.slice(2).replace(/[{^}]/g, '');
	const letter = escape.startsWith('\\P') === escape.includes('^') ? 'p' : 'P';
	try {
		return new RegExp(`\\${letter}{${name}}`, 'u').source;
	} catch {
		return `\\${letter}{Script=${name}}`;
	}
}

function rewriteEscape(escape: string): string {
	if (escape.startsWith('\\Q')) return literal(escape.slice(2).replace(/\\E$/, ''));
	if (/^\\p./i.test(escape)) return unicodeClass(escape);
	if (escape.startsWith('\\x{')) return `\\u${escape.slice(2)}`;
	if (escape.startsWith('\\0')) return byCode(parseInt(escape.slice(1), 8));
	if (escape === '\\a') return byCode(7);
	return /^\\[^a-z\d]/i.test(escape) ? literal(escape.slice(1)) : escape;
}

function rewriteInClass(token: string): string {
	const [, set] = /^-?(\\[dswp].*?)-?$/i.exec(token) ?? [];
	if (set) return rewriteEscape(set) + (set === token ? '' : literal('-'));
	if (token.startsWith('\\')) return rewriteEscape(token);
	if (!token.startsWith('[:')) return literal(token);
	const ranges = POSIX_RANGES.get(token);
	if (!ranges) throw new Error(`a pattern has ${token}. Write its characters out, as in [^a-z]`);
	return ranges;
}

function rewrite(token: string, flags: string): string {
	if (token === '\\A') return flags.includes('m') ? '(?<![^])' : '^';
	if (token === '\\Z' || token === '\\z') return flags.includes('m') ? '(?![^])' : '$';
	if (token.startsWith('\\')) return rewriteEscape(token);
	if (token === '(?P<') return '(?<';
	if (token.startsWith('(?P=')) return `\\k<${token.slice(4, -1)}>`;
	if (token.startsWith('(?#')) return '';
	// A class that is never closed is left as it is, to be refused.
	if (token.startsWith('[') && !token.endsWith(']')) return token;
	if (token.length === 1) return literal(token);
	if (token.startsWith('{')) return token.replace('{,', '{0,').replace(/\b0+(?=\d)/g, '');
	return `[${token.slice(1, -1).replace(CLASS_TOKEN, rewriteInClass)}]`;
}

/** Throws if the syntax is wrong, or has no equal in JavaScript. */
export function toRegExp(written: string): RegExp {
	const flags = LEADING_FLAGS.exec(written)?.[1]?.replace('u', '') ?? '';
	const source = written
		.replace(LEADING_FLAGS, '')
		.replace(TOKEN, (token) => rewrite(token, flags));
	try {
		return new RegExp(source, `${flags}u`);
	} catch (error) {
		// V8 quotes the rewritten pattern, which its writer would not know, and ends with the cause.
		const cause = messageOf(error).split(': ').at(-1)?.toLowerCase();
		throw new Error(`the pattern ${quoted([written])} is not a regular expression (${cause})`);
	}
}
