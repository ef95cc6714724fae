import { asObject, asString } from '../../base/json';
import { clip, messageOf } from '../../base/text';

/** SQLite's primary result codes. */
const CODES: Record<number, string | undefined> = {
	5: 'BUSY',
	6: 'LOCKED',
	8: 'READONLY',
	10: 'IOERR',
	11: 'CORRUPT',
	13: 'FULL',
	14: 'CANTOPEN',
	26: 'NOTADB',
};

const ADVICE: Array<[codes: string[], advice: string]> = [
	[['BUSY', 'LOCKED'], 'another program has locked it'],
	[['FULL', 'ENOSPC', 'EDQUOT'], 'the disk is full. Free some space'],
	[['IOERR'], 'the disk is full or failing'],
	[
		['READONLY', 'CANTOPEN', 'EACCES', 'EPERM', 'EROFS'],
		'it or its folder is read-only. Let this process write there, or choose another store',
	],
];

/** SQLite's code, or the file system's. */
function codeOf(error: unknown): string {
	const { errcode, code } = asObject(error);
	return CODES[Number(errcode) & 0xff] ?? asString(code);
}

export const isLocked = (error: unknown): boolean => ['BUSY', 'LOCKED'].includes(codeOf(error));

export const isReadOnly = (error: unknown): boolean => codeOf(error) === 'READONLY';

/** SQLite does not notice damage inside a value, but the value is then no longer JSON. */
export const isRuined = (error: unknown): boolean =>
	error instanceof SyntaxError || ['CORRUPT', 'NOTADB'].includes(codeOf(error));

/** A failure's cause in our words, with the system's in brackets. */
export function causeOf(error: unknown, path: string): string {
	const said = clip(messageOf(error), 300);
	const [, advice] = ADVICE.find(([codes]) => codes.includes(codeOf(error))) ?? [];
	return `${path} cannot be used, as ${advice ? `${advice} (${said})` : said}`;
}
