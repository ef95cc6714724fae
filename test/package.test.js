const assert = require('node:assert/strict');
const { existsSync } = require('node:fs');
const { dirname, join } = require('node:path');
const { test } = require('node:test');
const { credentials, nodes, nodeType } = require('./support/nodeTypes');

test('each credential is an optional slot of both nodes, with a Test button', () => {
	assert.equal(credentials.length, 7);
	for (const { description, methods } of nodes.map((node) => nodeType(node.description.name))) {
		for (const { name } of credentials) {
			const slot = description.credentials.find((one) => one.name === name);
			assert.equal(slot.required, false);
			assert.equal(typeof methods.credentialTest[slot.testedBy], 'function', name);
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
