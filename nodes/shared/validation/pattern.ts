import { RE2JS } from 're2js';
import { toRegExp } from './patternSyntax';

export interface Pattern {
	test(text: string): boolean;
	/** ajv tells patterns apart by this text. */
	toString(): string;
}

/** The limit on `\p{…}` classes in one pattern, since V8 parses them slowly and cannot be interrupted. */
const MOST_UNICODE_CLASSES = 2000;
/** An escape or a whole character class is one token, so that nothing inside it is misread. */
const JAVASCRIPT_TOKEN = /\\.|\[(?:\\.|[^\\\]])*\]?|\./gs;
/** Backreferences and halves of surrogate pairs, which RE2 would misread instead of refusing. */
const MISREAD_ESCAPE = /(?<!\\)(?:\\\\)*\\(?:[1-9]|k<|u[dD][89a-fA-F])/;

/** JavaScript's `\s` and `\S`, spelt out because RE2's know only ASCII. */
const SPACE_RANGES: Record<string, string> = {
	'\\s': String.raw`\t-\r \xa0\u1680\u2000-\u200a\u2028\u2029\u202f\u205f\u3000\ufeff`,
	'\\S': String.raw`\x00-\x08\x0e-\x1f!-\x9f\xa1-\u167f\u1681-\u1fff\u200b-\u2027\u202a-\u202e\u2030-\u205e\u2060-\u2fff\u3001-\ufefe\uff00-\u{10ffff}`,
};

/** Rewrites the tokens that mean something else in RE2 than in JavaScript. */
function toRe2(token: string, { dotAll }: RegExp): string {
	if (token === '.') return dotAll ? token : String.raw`[^\n\r\u2028\u2029]`;
	const spelt = token.replace(/\\./gs, (escape) => SPACE_RANGES[escape] ?? escape);
	return token in SPACE_RANGES ? `[${spelt}]` : spelt;
}

/** Undefined for what RE2 cannot run: lookaround, backreferences, counts over 1000, and lines that end in `\r`. */
function linearPattern(native: RegExp): RE2JS | undefined {
	if (native.multiline || MISREAD_ESCAPE.test(native.source)) return undefined;
	const flags = native.flags.replace('u', '');
	const source = native.source
		.replace(JAVASCRIPT_TOKEN, (token) => toRe2(token, native))
		.replaceAll('{Script=', '{');
	try {
		return RE2JS.compile((flags && `(?${flags})`) + RE2JS.translateRegExp(source));
	} catch {
		return undefined;
	}
}

/** A schema's pattern, matched in linear time where RE2 can run it. Throws if the syntax is wrong. */
export function compilePattern(written: string): Pattern {
	if ((written.match(/\\p/gi)?.length ?? 0) > MOST_UNICODE_CLASSES) {
		throw new Error(`a pattern is over the limit of ${MOST_UNICODE_CLASSES} Unicode classes`);
	}
	const native = toRegExp(written);

	let idle: Pick<Pattern, 'test'> | undefined;
	return {
		toString: () => String(native),
		test(text) {
			// The engine is kept only after a whole match, since the time limit can stop it in mid-update.
			const engine = idle ?? linearPattern(native) ?? native;
			idle = undefined;
			const matches = engine.test(text);
			idle = engine;
			return matches;
		},
	};
}
