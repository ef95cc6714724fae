const assert = require('node:assert/strict');
const { existsSync } = require('node:fs');
const { dirname, join } = require('node:path');
const { test } = require('node:test');
const { credentials, nodes, nodeType } = require('./support/nodeTypes');

test("every slot is optional but the callers' keys, and each credential has a Test button", () => {
	const slots = nodes.flatMap((node) => {
		const { description, methods } = nodeType(node.description.name);
		return description.credentials.map((slot) => ({ ...slot, methods }));
	});
	assert.deepEqual(
		slots.filter(({ required }) => required).map(({ name }) => name),
		['llmChainEndpointApi'],
	);
	for (const { name } of credentials) {
		const own = slots.filter((slot) => slot.name === name);
		assert.equal(own.length, name === 'llmChainEndpointApi' ? 1 : nodes.length, name);
		for (const { methods, testedBy } of own) {
			assert.equal(typeof methods.credentialTest[testedBy], 'function', name);
		}
	}
});

test("a provider's credential also works in n8n's HTTP Request node", async () => {
	const gemini = credentials.find(({ name }) => name === 'llmChainGeminiApi');
	const request = await gemini.authenticate(
		{ apiKey: ' key ' },
		{ url: 'u', headers: { accept: '*/*' } },
	);
	assert.deepEqual(request, { url: 'u', headers: { accept: '*/*', 'x-goog-api-key': 'key' } });
});

test('the build holds every icon and codex file that n8n will look for', () => {
	for (const { path, icon, description } of [...nodes, ...credentials]) {
		const { light, dark } = icon ?? description.icon;
		const files = [light, dark].map((file) => join(dirname(path), file.replace('file:', '')));
		if (description) files.push(`${path}on`);
		for (const file of files) assert.ok(existsSync(file), file);
	}
});

test('no field has a setting with which the editor would change what was typed', () => {
	for (const node of nodes) {
		const fields = JSON.stringify(nodeType(node.description.name).description.properties);
		const found = fields.match(
			/"(minValue|maxValue|numberPrecision|disabledOptions|hideOptionalFields)"/g,
		);
		assert.equal(found, null, node.description.name);
	}
});
