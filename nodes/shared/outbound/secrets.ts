import { clip } from '../base/text';

const HIDDEN = '[hidden]';
const LONGEST_MESSAGE = 700;
/** So many characters in a row are part of the key, not a coincidence. */
const TELLING_LENGTH = 12;

const NEVER_ESCAPED = /^[\w.-]+$/;
const WORD = /[\w.*+/=%-]+/g;
/** Masked keys ("sk-ab***yz"), other people's keys, and the ids of accounts. */
const PRIVATE_WORD =
	/\*{3}|(^|=)((sk|gsk|xai|pplx|xox[a-z]|org)[-_][\w.-]{8}|AIza[\w-]{8}|AQ\.[\w-]{8})/;

/** Words that people type where a server takes any key. */
const STAND_IN =
	/^(sk[-_])?((no|not|any|api|key|keys|is|my|your|here|goes|none|null|empty|dummy|fake|test|local|example|required|needed|used|placeholder|token|secret|change|me|lm|studio|ollama|vllm|llama|cpp|x+)[-_ ]?){1,6}$/i;
const KEY_HEADER = /key|token|secret|auth|pass|sig|cookie|credential|jwt/;
const AUTH_SCHEME = /^(bearer|token|basic|key|api-?key) +\S+$/i;
/** A long run of letters and digits that is no word and no number. */
const RANDOM_RUN = /(?=[a-z]*\d)(?=\d*[a-z])[a-z\d]{12}|[a-z\d]{20}/i;

/** A stand-in, a short word or a short number may well be part of a good answer. */
export function looksLikeKey(secret: string): boolean {
	if (secret.length <= 40 && STAND_IN.test(secret)) return false;
	return (
		secret.length >= TELLING_LENGTH ||
		(secret.length >= 6 && /[^a-z_ -]/i.test(secret) && /\D/.test(secret))
	);
}

export const isKeyHeader = (name: string, value: string): boolean =>
	KEY_HEADER.test(name) || AUTH_SCHEME.test(value);

/** Whether an extra header may hold a key, as opposed to a region, a project or a version. */
export const mayHoldKey = (name: string, value: string): boolean =>
	isKeyHeader(name, value) || RANDOM_RUN.test(value);

function spellingsOf(secret: string): string[] {
	if (NEVER_ESCAPED.test(secret)) return [secret];
	const inJson = JSON.stringify(secret).slice(1, -1);
	return [secret, encodeURIComponent(secret.toWellFormed()), inJson, inJson.replaceAll('/', '\\/')];
}

/** A short secret is hidden only where it is not part of a longer word. */
function hideWord(text: string, secret: string): string {
	const isLetter = (at: number) => /[a-z\d]/i.test(text.charAt(at));
	return text.replaceAll(secret, (found, at: number) =>
		isLetter(at - 1) || isLetter(at + found.length) ? found : HIDDEN,
	);
}

function holdsPartOf(secret: string, word: string): boolean {
	for (let at = 0; at + TELLING_LENGTH <= word.length; at++) {
		if (secret.includes(word.slice(at, at + TELLING_LENGTH))) return true;
	}
	return false;
}

/** Every text that `scrubAnswer` hides. */
export const keySpellings = (keys: string[]): string[] =>
	keys.filter(looksLikeKey).flatMap(spellingsOf);

/** For answers: removes the keys themselves and touches nothing else. */
export const scrubAnswer = (text: string, keys: string[]): string =>
	keySpellings(keys).reduce((rest, spelling) => rest.replaceAll(spelling, HIDDEN), text);

/** For messages: removes whatever resembles a key, and only then shortens, lest half a key remain. */
export function scrubMessage(text: string, secrets: string[]): string {
	const isPrivate = (word: string) =>
		PRIVATE_WORD.test(word) || secrets.some((secret) => holdsPartOf(secret, word));
	const words = secrets
		.filter((secret) => secret.length > 1)
		.reduce(hideWord, scrubAnswer(text, secrets).slice(0, LONGEST_MESSAGE * 4))
		.replace(WORD, (word) => (isPrivate(word) ? HIDDEN : word));
	return clip(words.replace(/[\s\p{Cc}]+/gu, ' ').trim(), LONGEST_MESSAGE);
}
