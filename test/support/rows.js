// Rows as the editor saves them.

const byId = (value) => ({ __rl: true, mode: 'id', value });

/** The `providers` parameter. `rows` are provider names or `{ provider, model, ...options }`. */
const providersOf = (rows, usualModel) => ({
	values: rows.map((row) => {
		const { provider, model = usualModel, ...options } = row.provider ? row : { provider: row };
		return { provider, model: byId(model), options };
	}),
});

module.exports = { byId, providersOf };
