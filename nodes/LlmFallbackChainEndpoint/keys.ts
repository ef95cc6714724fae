import { hash, timingSafeEqual } from 'node:crypto';
import { asString, type JsonObject } from '../shared/base/json';
import { quoted } from '../shared/base/text';
import { LIMITS } from '../shared/options/limits';
import { cleanKey } from '../shared/outbound/pasted';
import { CALLER_SLOTS, MASK } from './callerSlots';

export interface Caller {
	name: string;
	key: string;
}

export interface KeyList {
	callers: Caller[];
	/** Why entries were left out. These name an entry by its place, since its text may be a key. */
	problems: string[];
}

/** Spaces around a colon, unless the word after them is an entry of its own. */
const SPACED_COLON = / ?: ?(?=[^\s,:]+(?:[\s,]|$))/g;
const ENTRY = /^([^:]+):(.+)$/;

/** A caller as it was typed, and what a message calls its place. */
interface Entry extends Caller {
	place: string;
	/** What to say if it lacks a name or a key. */
	incomplete: string;
}

const wordsOf = (text: string): string[] => text.match(/[^\s,]+/g) ?? [];

/** The `name:key` entries of the credential's list. */
function listEntries(list: unknown): Entry[] {
	const text = asString(list).replace(/[ \t]+/g, ' ');
	return wordsOf(text.replace(SPACED_COLON, ':')).map((entry, index) => {
		const [, name = '', key = ''] = ENTRY.exec(entry) ?? [];
		const incomplete = 'is not name:key, with no space in either';
		return { name: cleanKey(name), key: cleanKey(key), place: `Entry ${index + 1}`, incomplete };
	});
}

/** A slot whose key was emptied is left out, which is how its caller is revoked. */
const slotEntries = (credential: JsonObject): Entry[] =>
	CALLER_SLOTS.map(({ label, nameField, keyField }) => ({
		name: asString(credential[nameField]).trim(),
		key: cleanKey(asString(credential[keyField])),
		place: label,
		incomplete: 'has no name',
	})).filter(({ key }) => key !== '');

/** The list less its revoked callers. A misspelt name revokes nobody, which the owner must hear. */
function unrevoked({ keys, revoked }: JsonObject): { entries: Entry[]; problems: string[] } {
	const entries = listEntries(keys);
	const names = wordsOf(asString(revoked)).map(cleanKey);
	const listed = [...new Set(entries.map(({ name }) => name))].filter(Boolean);
	return {
		entries: entries.filter(({ name }) => !names.includes(name)),
		problems: names
			.filter((name) => !listed.includes(name))
			.map(
				(name) => `Revoked Callers has ${quoted([name])}, but the list has only ${quoted(listed)}.`,
			),
	};
}

/** Reads the credential. An entry that is unclear lets nobody in, and the others still hold. */
export function readKeys(credential: JsonObject): KeyList {
	const list = unrevoked(credential);
	const entries = [...slotEntries(credential), ...list.entries];
	const nameOfKey = new Map(entries.map(({ name, key }) => [key, name]));
	const sharedKeys = new Set(
		entries.filter(({ name, key }) => nameOfKey.get(key) !== name).map(({ key }) => key),
	);

	function problemOf({ name, key, incomplete }: Entry): string | undefined {
		if (!name || !key) return incomplete;
		if (key.includes(MASK)) return 'was typed among the dots. Empty its key, and enter all of it';
		if (name.length > LIMITS.nameLength) return `has a name over ${LIMITS.nameLength} characters`;
		if (/[^!-~]/.test(key)) return 'has a key that is not ASCII, which no header can carry';
		return sharedKeys.has(key) ? 'has the key of another caller' : undefined;
	}
	return {
		callers: entries.filter((entry) => !problemOf(entry)),
		problems: entries
			.flatMap((entry) => {
				const problem = problemOf(entry);
				return problem ? `${entry.place} ${problem}.` : [];
			})
			.concat(list.problems),
	};
}

const digest = (key: string) => hash('sha256', key, 'buffer');

/** Whose key this is. The time taken says nothing about any key. */
export function findCaller({ callers }: KeyList, sentKey = ''): string | undefined {
	const sent = digest(sentKey);
	const [caller] = callers.filter(({ key }) => timingSafeEqual(digest(key), sent));
	return caller?.name;
}
