import { hash, timingSafeEqual } from 'node:crypto';
import type { IncomingHttpHeaders } from 'node:http';
import { asString, type JsonObject } from '../shared/base/json';
import { LIMITS } from '../shared/options/limits';
import { cleanKey } from '../shared/outbound/pasted';
import { CALLER_SLOTS, MASK, SHORTEST_KEY } from './callerSlots';

/** Spaces around a colon, unless the word after them is an entry of its own. */
const SPACED_COLON = / ?: ?(?=[^\s,:]+(?:[\s,]|$))/g;
const ENTRY = /^([^:]+):(.+)$/;

const LENGTHEN = `Use ${SHORTEST_KEY} characters or more`;

interface Caller {
	name: string;
	key: string;
	/** A message names an entry by this, since its text may be a key. */
	place: string;
	isInList?: boolean;
}

export interface KeyList {
	callers: Caller[];
	/** What the owner must mend. They go into items, so they quote nothing of the credential. */
	problems: string[];
}

const wordsOf = (text: string): string[] => text.match(/[^\s,]+/g) ?? [];

/** The `name:key` entries of the credential's list. */
function listEntries({ keys }: JsonObject): Caller[] {
	const text = asString(keys).replace(/[ \t]+/g, ' ');
	return wordsOf(text.replace(SPACED_COLON, ':')).map((entry, index) => {
		const [, name = '', key = ''] = ENTRY.exec(entry) ?? [];
		return {
			name: cleanKey(name),
			key: cleanKey(key),
			place: `Entry ${index + 1}`,
			isInList: true,
		};
	});
}

/** A slot whose key was emptied is left out, which is how its caller is revoked. */
const slotEntries = (credential: JsonObject): Caller[] =>
	CALLER_SLOTS.map(({ label, nameField, keyField }) => ({
		name: asString(credential[nameField]).trim(),
		key: cleanKey(asString(credential[keyField])),
		place: label,
	})).filter(({ key }) => key !== '');

function problemOf({ name, key, isInList }: Caller, isShared: boolean): string | undefined {
	if (!name || !key) return isInList ? 'is not name:key, with no space in either' : 'has no name';
	if (key.includes(MASK)) return 'was typed among the dots. Empty its key, and enter all of it';
	if (name.length > LIMITS.nameLength) return `has a name over ${LIMITS.nameLength} characters`;
	if (/[^!-~]/.test(key)) return 'has a key that is not ASCII, which no header can carry';
	// Clients may have long been using a short key of a saved list, and are not shut out.
	if (key.length < SHORTEST_KEY && !isInList)
		return `has a key that is easy to guess, so it is not accepted. ${LENGTHEN}`;
	return isShared ? 'has the key of another caller' : undefined;
}

/** Reads the credential. An entry that is unclear lets nobody in, and the others still hold. */
export function readKeys(credential: JsonObject): KeyList {
	const list = listEntries(credential);
	const revoked = wordsOf(asString(credential.revoked)).map(cleanKey);
	const entries = [
		...slotEntries(credential),
		...list.filter(({ name }) => !revoked.includes(name)),
	];
	const nameOfKey = new Map(entries.map(({ name, key }) => [key, name]));
	const sharedKeys = new Set(
		entries.filter(({ name, key }) => nameOfKey.get(key) !== name).map(({ key }) => key),
	);

	const callers: Caller[] = [];
	const problems: string[] = [];
	for (const entry of entries) {
		const problem = problemOf(entry, sharedKeys.has(entry.key));
		if (problem) problems.push(`${entry.place} ${problem}.`);
		else callers.push(entry);
	}
	for (const { place } of callers.filter(({ key }) => key.length < SHORTEST_KEY)) {
		problems.push(`${place} has a key that is easy to guess. ${LENGTHEN}.`);
	}
	// A misspelt name revokes nobody.
	for (const [index, name] of revoked.entries()) {
		if (list.some((entry) => entry.name === name)) continue;
		problems.push(
			`Name ${index + 1} of Revoked Callers is not in the list. Write it as it stands there, without its key.`,
		);
	}
	return { callers, problems };
}

const digest = (key = '') => hash('sha256', key, 'buffer');

/** Whose key a request has. The time taken says nothing about any key. */
export function findCaller({ callers }: KeyList, headers: IncomingHttpHeaders): string | undefined {
	// OpenAI's clients send the first, and Anthropic's the second. A proxy may add the other.
	const bearer = /^bearer\s+(\S+)$/i.exec(headers.authorization ?? '')?.[1];
	const sent = [bearer, asString(headers['x-api-key'])].map(digest);
	const [caller] = sent.flatMap((one) =>
		callers.filter(({ key }) => timingSafeEqual(digest(key), one)),
	);
	return caller?.name;
}
