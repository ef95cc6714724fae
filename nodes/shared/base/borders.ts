/**
 * For each ending of a text, by its length, the length of its longest border: a start of it that
 * is also its end. This is the prefix function of Knuth, Morris and Pratt, read backwards.
 */
export function bordersOfEndings(text: string): Uint32Array {
	const fromEnd = (index: number) => text.charCodeAt(text.length - 1 - index);
	const borders = new Uint32Array(text.length + 1);
	for (let index = 1, border = 0; index < text.length; index++) {
		while (border > 0 && fromEnd(index) !== fromEnd(border)) border = borders[border] ?? 0;
		if (fromEnd(index) === fromEnd(border)) border++;
		borders[index + 1] = border;
	}
	return borders;
}
