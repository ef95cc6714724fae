/** The body of an expression that names the rows in order, for the canvas. */
export const CHAIN_IN_WORDS =
	'($parameter.providers.values || []).map((row) => (row.options && row.options.name) || row.provider).join(" → ")';
