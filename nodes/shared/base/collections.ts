interface Keyed<Key, Value> {
	get(key: Key): Value | undefined;
	set(key: Key, value: NoInfer<Value>): unknown;
}

/** The value under a key of any map or cache. It is made and kept if there is none. */
export function getOrMake<Key, Value>(
	map: Keyed<Key, Value>,
	key: Key,
	make: () => NoInfer<Value>,
): Value {
	const known = map.get(key);
	if (known !== undefined) return known;
	const made = make();
	map.set(key, made);
	return made;
}

export const sumBy = <T>(values: readonly T[], amountOf: (value: T) => number): number =>
	values.reduce((sum, value) => sum + amountOf(value), 0);
