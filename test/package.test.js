const assert = require('node:assert/strict');
const { existsSync } = require('node:fs');
const { dirname, join } = require('node:path');
const { test } = require('node:test');
const { DEFAULTS } = require('../dist/nodes/shared/settings/defaults');
const manifest = require('../package.json');

function load(file) {
	const path = join(__dirname, '..', file);
	const [Class] = Object.values(require(path));
	return Object.assign(new Class(), { path });
}

const nodes = manifest.n8n.nodes.map(load);
const credentials = manifest.n8n.credentials.map(load);

test('the defaults stay as released, since saved workflows leave them out', () => {
	assert.deepEqual(DEFAULTS, {
		timeoutSeconds: 60,
		totalTimeoutSeconds: 180,
		retryBackoffMs: '1000, 3000',
		repairAttempts: 1,
		onRefusal: 'next',
		failureThreshold: 3,
		cooldownSeconds: 300,
		rateLimitCooldownSeconds: 60,
		cacheWindowHours: 24,
		freshCacheSeconds: 0,
		degradedMessage: 'Sorry, the service is not available right now. Please try again shortly.',
		alertOn: ['stale', 'degraded'],
		alertWindowSeconds: 300,
		postgresSchema: 'public',
		logText: true,
		retentionDays: 30,
		concurrency: 1,
		minChars: 1,
		api: 'chat',
		store: 'memory',
		slackAlerts: false,
		slackChannel: '#llm-alerts',
		periodHours: 24,
	});
	const rowsOf = ({ description }) =>
		description.properties
			.find(({ name }) => name === 'providers')
			.default.values.map(({ provider, model, options }) =>
				`${provider} ${model.value} ${options.api ?? ''}`.trim(),
			);
	assert.deepEqual(nodes.map(rowsOf), [
		['anthropic claude-haiku-5-5', 'openai gpt-6-luna', 'gemini gemini-3.5-flash-lite'],
		['anthropic claude-haiku-5-5', 'openai gpt-6-luna responses', 'gemini gemini-3.5-flash-lite'],
	]);
});

test('each credential is an optional slot of both nodes, with a Test button', () => {
	assert.equal(credentials.length, 7);
	for (const { description, methods } of nodes) {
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
