export const clip = (text: string, length: number): string =>
	text.length > length ? `${text.slice(0, length - 1).toWellFormed()}…` : text;

/** A piece of a stream may end between the two halves of a character. */
export const withoutHalfCharacter = (text: string): string => text.replace(/[\ud800-\udbff]$/, '');

export const quoted = (words: readonly string[]): string =>
	words.map((word) => `"${clip(word, 80)}"`).join(', ');

/** In UTF-8, for each unit of a string's length. */
export const MOST_BYTES_PER_CHARACTER = 3;

/** Like `Buffer.from`, which spends as long on measuring a text as on copying it. */
export function utf8(text: string): Buffer {
	const room = Buffer.allocUnsafe(text.length * MOST_BYTES_PER_CHARACTER);
	return room.subarray(0, room.write(text));
}

const BYTES_PER_TOKEN = 4;

/** Only an estimate, since each model has a tokenizer of its own. */
export const estimateTokens = (text: string): number =>
	Math.ceil(Buffer.byteLength(text) / BYTES_PER_TOKEN);

export const seconds = (ms: number): string => `${Number((ms / 1000).toFixed(2))} s`;

export const messageOf = (error: unknown): string =>
	error instanceof Error ? error.message : String(error);

const CENTS = new Intl.NumberFormat('en-US', { style: 'currency', currency: 'USD' });
const FRACTIONS = new Intl.NumberFormat('en-US', { maximumSignificantDigits: 2 });

/** In cents, or for a tiny amount to two digits, and never with an exponent. */
export const dollars = (usd: number): string =>
	usd === 0 || usd >= 0.1 ? CENTS.format(usd) : `$${FRACTIONS.format(usd)}`;

export const escapeHtml = (text: string): string =>
	text.replace(/[&<>"'`]/g, (sign) => `&#${sign.charCodeAt(0)};`);

export const utcTime = (time: number | string): string =>
	`${new Date(time).toISOString().slice(11, 19)} UTC`;

/** A pattern that matches any of the texts as they are. */
export const anyOf = (texts: string[]): string =>
	`(?:${texts.map((text) => text.replace(/[$()*+.?[\\\]^{|}]/g, '\\$&')).join('|')})`;
