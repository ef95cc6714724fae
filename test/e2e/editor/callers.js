// The endpoint's credential: editing one caller leaves the others their keys.

const assert = require('node:assert/strict');
const { randomUUID } = require('node:crypto');
const { test } = require('node:test');
const { createPracticeCredentials, publishEndpoint } = require('../../../scripts/n8n/sample');
const { eventually } = require('./eventually');
const { NodePanel } = require('./node-panel');

const keyOf = (name) => `a-long-enough-key-of-${name}`;

function testCallers(stage) {
	async function openEndpoint(callers) {
		const { n8n, practice, canvas } = stage;
		const edit = (node) => (node.parameters.path = randomUUID());
		const credentials = await createPracticeCredentials(n8n, practice);
		const endpoint = await publishEndpoint(n8n, credentials, { callers, edit });
		const { page } = canvas;
		const panel = new NodePanel(page);
		const dialog = page.getByTestId('editCredential-modal');

		return {
			...endpoint,
			panel,
			dialog,
			async openDialog() {
				await page.goto(`/home/credentials/${endpoint.credential.id}`);
				await panel.field('caller1Name').waitFor();
			},
			async save(fields) {
				const saved = page.waitForResponse((reply) => reply.request().method() === 'PATCH');
				await Promise.all([saved, panel.saveCredential(fields)]);
			},
			async statusOf(key) {
				const { status } = await fetch(`${endpoint.baseUrl}/chat/completions`, {
					method: 'POST',
					headers: { authorization: `Bearer ${key}`, 'content-type': 'application/json' },
					body: JSON.stringify({ model: 'chain', messages: [{ role: 'user', content: key }] }),
				});
				return status;
			},
		};
	}

	test("n8n's public API takes a list of callers, with none of the other fields", async () => {
		const { n8n } = stage;
		const apiKey = { label: 'Callers', expiresAt: null, scopes: ['credential:create'] };
		const { rawApiKey } = await n8n.rest('POST', '/api-keys', apiKey);

		const reply = await fetch(`${n8n.url}/api/v1/credentials`, {
			method: 'POST',
			headers: { 'x-n8n-api-key': rawApiKey, 'content-type': 'application/json' },
			body: JSON.stringify({ name: 'Callers', type: 'llmChainEndpointApi', data: { keys: 'a:b' } }),
		});

		assert.equal(reply.status, 200, await reply.text());
	});

	test('a saved list of callers outlasts adding one caller and revoking another', async () => {
		const { keys, openDialog, save, statusOf, panel, dialog } = await openEndpoint(['ann', 'bob']);
		const statuses = () => Promise.all([keys.ann, keys.bob, keyOf('cy')].map(statusOf));
		await openDialog();
		await dialog.getByText('also holds a list of callers').waitFor();
		assert.equal(await panel.field('keys').count(), 0);

		await save({ caller1Name: 'cy', caller1Key: keyOf('cy') });
		assert.deepEqual(await statuses(), [200, 200, 200]);

		await openDialog();
		await save({ revoked: 'ann' });
		assert.deepEqual(await statuses(), [401, 200, 200]);
	});

	test("removing a caller, or typing after its dots, touches no other's key", async () => {
		const { credential, openDialog, save, statusOf, panel, dialog } = await openEndpoint(['me']);
		const names = ['ann', 'bob', 'cy', 'di'];
		const statuses = () => Promise.all(names.map(keyOf).map(statusOf));
		await credential.update({ keys: '' });
		await openDialog();
		assert.equal(await panel.field('caller2Name').count(), 0);

		const fields = names.flatMap((name, index) => [
			[`caller${index + 1}Name`, name],
			[`caller${index + 1}Key`, keyOf(name)],
		]);
		await save(Object.fromEntries(fields));
		assert.deepEqual(await statuses(), [200, 200, 200, 200]);

		await openDialog();
		const dots = panel.field('caller4Key').locator('input');
		await dots.press('End');
		await dots.pressSequentially('x');
		await save({ caller1Name: '', caller1Key: '', caller2Key: '' });
		assert.deepEqual(await statuses(), [401, 401, 200, 401]);
		await dialog.getByText('More details').click();
		await dialog.getByText('Caller 4 was typed among the dots.').waitFor();

		await openDialog();
		await eventually(() => panel.value('caller3Name'), 'cy');
	});
}

module.exports = { testCallers };
