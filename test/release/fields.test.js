const assert = require('node:assert/strict');
const { readdirSync } = require('node:fs');
const { test } = require('node:test');
const { NodeHelpers } = require('n8n-workflow');
const { credentials, nodeType } = require('../support/nodeTypes');
const { assertAsReleased, readRecord, recordPath } = require('./record');

const byName = (list, describe) => Object.fromEntries(list.map((one) => [one.name, describe(one)]));

/** All that decides what a saved workflow means. Labels and help may change. */
function storedShape(field) {
	const { type, displayOptions, options, modes, typeOptions } = field;
	const shape = { type, default: field.default, displayOptions };
	if (type === 'collection') return { ...shape, fields: shapes(options) };
	if (type === 'fixedCollection') {
		const groups = byName(options, ({ values }) => shapes(values));
		return { ...shape, groups, multipleValues: typeOptions.multipleValues };
	}
	const choices = options?.map(({ value }) => value).sort();
	return { ...shape, choices, modes: modes?.map(({ name }) => name).sort() };
}

const shapes = (fields) =>
	byName(
		fields.filter(({ type }) => type !== 'notice'),
		storedShape,
	);

for (const name of ['llmFallbackChain', 'lmChatFallbackChain']) {
	test(`version 1 of ${name} has the released fields, defaults, slots and connections`, () => {
		const { description } = nodeType(name, 1);
		assertAsReleased(`${name}.json`, {
			inputs: description.inputs,
			outputs: description.outputs,
			usableAsTool: description.usableAsTool,
			credentials: byName(description.credentials, ({ required, displayOptions }) => ({
				required,
				displayOptions,
			})),
			fields: shapes(description.properties),
		});
	});
}

test('the released credential types have the released fields and defaults', () => {
	const released = credentials.filter(({ name }) => /(Anthropic|OpenAi|Gemini|Slack)/.test(name));
	assertAsReleased(
		'credentials.json',
		byName(released, ({ properties }) => shapes(properties)),
	);
});

test('the four samples, as they were saved, open with the same settings and no issue', () => {
	const opened = {};
	for (const file of readdirSync(recordPath('workflows'))) {
		for (const node of readRecord(`workflows/${file}`).nodes) {
			const { description } = nodeType(node.type, node.typeVersion) ?? {};
			if (!description) continue;
			const { properties } = description;
			const parameters = NodeHelpers.getNodeParameters(
				...[properties, node.parameters, true, false, node, description],
			);
			const issues = NodeHelpers.getNodeParametersIssues(
				...[properties, { ...node, parameters }, description],
			);
			assert.equal(issues, null);
			const notices = properties.filter(({ type }) => type === 'notice');
			for (const { name } of notices) delete parameters[name];
			opened[`${file}: ${node.name}`] = parameters;
		}
	}
	assertAsReleased('samples.json', opened);
});
