import { hash, timingSafeEqual } from 'node:crypto';
import { asString } from '../shared/base/json';
import { LIMITS } from '../shared/options/limits';
import { cleanKey } from '../shared/outbound/pasted';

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

/** Reads `name:key` entries. One that is unclear lets nobody in, and the others still hold. */
export function readKeys(typed: unknown): KeyList {
	const text = asString(typed).replace(/[ \t]+/g, ' ');
	const entries = (text.replace(SPACED_COLON, ':').match(/[^\s,]+/g) ?? []).map((entry) => {
		const [, name = '', key = ''] = ENTRY.exec(entry) ?? [];
		return { name: cleanKey(name), key: cleanKey(key) };
	});
	const nameOfKey = new Map(entries.map(({ name, key }) => [key, name]));
	const sharedKeys = new Set(
		entries.filter(({ name, key }) => nameOfKey.get(key) !== name).map(({ key }) => key),
	);

	function problemOf({ name, key }: Caller): string | undefined {
		if (!name || !key) return 'is not name:key, with no space in either';
		if (name.length > LIMITS.nameLength) return `has a name over ${LIMITS.nameLength} characters`;
		if (/[^!-~]/.test(key)) return 'has a key that is not ASCII, which no header can carry';
		return sharedKeys.has(key) ? 'has the key of another caller' : undefined;
	}
	return {
		callers: entries.filter((entry) => !problemOf(entry)),
		problems: entries.flatMap((entry, index) => {
			const problem = problemOf(entry);
			return problem ? `Entry ${index + 1} ${problem}.` : [];
		}),
	};
}

const digest = (key: string) => hash('sha256', key, 'buffer');

/** Whose key this is. The time taken says nothing about any key. */
export function findCaller({ callers }: KeyList, sentKey = ''): string | undefined {
	const sent = digest(sentKey);
	const [caller] = callers.filter(({ key }) => timingSafeEqual(digest(key), sent));
	return caller?.name;
}
