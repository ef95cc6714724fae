/** Every path under which a value can be saved, with each choice of a menu: "options.onRefusal=stop". */
const namesIn = (fields, prefix = '') =>
	fields
		.filter(({ type }) => type !== 'notice')
		.flatMap(({ name, type, options = [], modes = [], values }) => {
			const path = prefix + name;
			if (values) return namesIn(values, `${path}.`);
			if (/collection/i.test(type)) return namesIn(options, `${path}.`);
			const choices = [...options.map(({ value }) => value), ...modes.map((mode) => mode.name)];
			return [path, ...choices.map((choice) => `${path}=${choice}`)];
		});

/** The names that each node and credential saves, a node's credential slots included. */
function savedNames({ nodes, credentials, nodeType }) {
	const ofNodes = nodes.map(({ description: { name } }) => {
		const { properties, credentials: slots } = nodeType(name).description;
		return [name, [...namesIn(properties), ...slots.map((slot) => `credentials.${slot.name}`)]];
	});
	const ofCredentials = credentials.map(({ name, properties }) => [name, namesIn(properties)]);
	return Object.fromEntries([...ofNodes, ...ofCredentials]);
}

module.exports = { savedNames };
