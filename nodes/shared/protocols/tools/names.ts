import { hash } from 'node:crypto';

/** What every vendor takes. Gemini wants a letter or `_` first, also behind a gateway. */
export const PORTABLE_NAME = /^[a-zA-Z_][\w-]{0,63}$/;
/** The keys of arguments that Anthropic takes. */
export const PORTABLE_KEY = /^[\w.-]{1,64}$/;

const LONGEST_NAME = 64;
const HASH_LENGTH = 8;

/** A portable name that is as like the original as can be, since the model reads it. */
function standInFor(name: string, taken: Set<string>): string {
	const plain = name.replace(/[^\w-]/g, '_').replace(/^(?![a-zA-Z_])/, '_');
	const start = plain.slice(0, LONGEST_NAME - HASH_LENGTH - 1);
	let standIn = plain;
	while (standIn.length > LONGEST_NAME || taken.has(standIn)) {
		standIn = `${start}_${hash('sha256', name + standIn).slice(0, HASH_LENGTH)}`;
	}
	return standIn;
}

/** Stand-ins for the names that a vendor would refuse, and the way back. */
export class NameMap {
	private readonly standIns = new Map<string, string>();
	private readonly originals = new Map<string, string>();

	constructor(names: string[], accepted: RegExp) {
		const taken = new Set(names);
		for (const name of new Set(names)) {
			if (accepted.test(name)) continue;
			const standIn = standInFor(name, taken);
			taken.add(standIn);
			this.standIns.set(name, standIn);
			this.originals.set(standIn, name);
		}
	}

	get isEmpty(): boolean {
		return this.standIns.size === 0;
	}

	readonly toVendor = (name: string): string => this.standIns.get(name) ?? name;

	readonly toCaller = (name: string): string => this.originals.get(name) ?? name;
}
