/** Past any of these, `JSON.parse` can block for seconds, and it cannot be interrupted. */
const MOST_VALUES = 2_000_000;
const MOST_OBJECTS = 1_000_000;
const MOST_KEYS = 100_000;
/** Text up to this length is not measured, since it cannot reach a limit. */
const LONGEST_SAFE_TEXT = 3 * MOST_KEYS;

/** An object's keys so far, and those that have followed them. V8 keeps such a tree, and a new branch is slow. */
interface Shape {
	width: number;
	next?: Map<string, Shape>;
}

/** V8 shares no shape for a key such as "34", or in a very wide object, so those keys count every time. */
const INDEX = /^\d+$/;
const WIDEST_SHAPE = 128;

function closingQuote(text: string, opening: number): number {
	let at = opening + 1;
	while (at < text.length && text[at] !== '"') at += text[at] === '\\' ? 2 : 1;
	return at;
}

function isKey(text: string, closing: number): boolean {
	let at = closing + 1;
	while (text.charCodeAt(at) <= 0x20) at++;
	return text[at] === ':';
}

/** Counts what makes JSON slow to parse. Texts that are parsed in one go share a meter. */
export class JsonMeter {
	isTooDeep = false;
	private length = 0;
	private values = 0;
	/** Lists and strings too: what V8 must allocate. */
	private objects = 0;
	/** Objects with the same keys in the same order count once. */
	private keys = 0;
	private readonly noKeys: Shape = { width: 0 };

	constructor(private readonly deepestLevel = Infinity) {}

	/** The limit that has been passed, in words. */
	get overLimit(): string | undefined {
		if (this.keys > MOST_KEYS) return `${MOST_KEYS.toLocaleString('en')} different keys`;
		if (this.values > MOST_VALUES) return `${MOST_VALUES.toLocaleString('en')} values`;
		if (this.objects <= MOST_OBJECTS) return undefined;
		return `${MOST_OBJECTS.toLocaleString('en')} objects, lists and strings`;
	}

	/** Measures a whole text, and says whether it may be parsed. */
	admits(text: string): boolean {
		this.length += text.length;
		if (this.length <= LONGEST_SAFE_TEXT) return true;
		if (/^\s*[{[]/.test(text)) this.endOfBrackets(text, 0);
		return !this.overLimit;
	}

	/** The index after the bracket that closes the first one, or -1 if none does within the limits. */
	endOfBrackets(text: string, start: number): number {
		const open: Shape[] = [];
		for (let at = start; at < text.length && !this.overLimit; at++) {
			const character = text[at];
			if (character === '"') {
				const end = closingQuote(text, at);
				if (isKey(text, end)) open.push(this.withKey(open.pop(), text.slice(at + 1, end)));
				else this.objects++;
				at = end;
			} else if (character === ',') {
				this.values++;
			} else if (character === '{' || character === '[') {
				this.values++;
				this.objects++;
				this.isTooDeep ||= open.length === this.deepestLevel;
				if (open.push(this.noKeys) > this.deepestLevel) break;
			} else if (character === '}' || character === ']') {
				open.pop();
				if (open.length === 0) return at + 1;
			}
		}
		return -1;
	}

	private withKey(shape = this.noKeys, key: string): Shape {
		const known = shape.next?.get(key);
		if (known) return known;
		this.keys++;
		if (shape.width === WIDEST_SHAPE || INDEX.test(key)) return shape;
		const longer = { width: shape.width + 1 };
		(shape.next ??= new Map()).set(key, longer);
		return longer;
	}
}
