/** Near the size limit, and slow to compile. Its dead $ref gets it refused on a fast machine too. */
function slowSchema(title) {
	const fields = Array.from({ length: 8500 }, (_, n) => [n, { pattern: `^a${n}` }]);
	return { title, properties: { ...Object.fromEntries(fields), last: { $ref: '#/nowhere' } } };
}

module.exports = { slowSchema };
