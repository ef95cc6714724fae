import { bordersOfEndings } from '../base/borders';

/** Only the end of a reply is read, since a model that falls into a loop stays in it. */
const WINDOW = 16_384;
/** A longer reply is not searched, since a looping model meets its output limit first and is `truncated`. */
const LONGEST_LOOPING_REPLY = 1_000_000;
/** A loop reaches both figures of a line. A refrain or a ruled line reaches one at most. */
const LOOP_SIZES = [
	{ repeats: 20, length: 500 },
	{ repeats: 10, length: 2000 },
];
/** People do ask for a line a hundred times, or for a blank table. */
const MOST_WANTED_REPEATS = 100;

export interface Loop {
	unit: string;
	repeats: number;
}

/** The longest ending of `text` that is a loop. */
function periodicEnding(text: string): { length: number; period: number } | undefined {
	const borders = bordersOfEndings(text.slice(-WINDOW));
	let ending;
	for (let length = 2; length < borders.length; length++) {
		const border = borders[length] ?? 0;
		const period = length - border;
		if (border < period) continue;
		if (LOOP_SIZES.some((least) => length >= least.length && length >= least.repeats * period)) {
			ending = { length, period };
		}
	}
	return ending;
}

/** Digits repeat in good answers: a power of ten, a recurring decimal, a matrix. */
const isNumeric = (unit: string): boolean => /\d/.test(unit) && !/\p{L}/u.test(unit);

/** A repetition looks wanted if it is the whole answer, is announced by a colon, or fills a table. */
const looksWanted = (before: string, { unit, repeats }: Loop): boolean =>
	repeats <= MOST_WANTED_REPEATS &&
	(/(?:^|[:：])$/.test(before.trimEnd().slice(-1)) || unit.includes('|'));

/** The piece that the reply repeats until its end, if it does. */
export function findLoop(reply: string): Loop | undefined {
	if (reply.length > LONGEST_LOOPING_REPLY) return undefined;
	// A loop of "again, again" may close with a full stop.
	const text = reply.endsWith('.') ? reply.slice(0, -1) : reply;
	// A loop's last characters come earlier too, which clears most answers at a glance.
	if (!text.slice(-WINDOW, -1).includes(text.slice(-40))) return undefined;
	const ending = periodicEnding(text);
	if (!ending) return undefined;
	const { length, period } = ending;
	const loop = { unit: text.slice(-length, period - length), repeats: Math.round(length / period) };
	return isNumeric(loop.unit) || looksWanted(text.slice(0, -length), loop) ? undefined : loop;
}
