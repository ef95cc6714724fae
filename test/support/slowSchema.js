/** Slow to compile. Its last field is a dead $ref, so that it is refused on a fast machine too. */
function slowSchema(title) {
	const fields = Array.from({ length: 2400 }, (_, n) => [n, { pattern: `^a${n}` }]);
	return { title, properties: { ...Object.fromEntries(fields), last: { $ref: '#/nowhere' } } };
}

module.exports = { slowSchema };
