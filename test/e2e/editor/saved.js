// Nodes that earlier releases saved open with their rows and options, and no issue.

const assert = require('node:assert/strict');
const { readdirSync } = require('node:fs');
const { test } = require('node:test');
const { createPracticeCredentials } = require('../../../scripts/n8n/sample');
const { name: PACKAGE_NAME } = require('../../../package.json');
const { readRecord, recordPath } = require('../../upgrade/record');
const { NODE, openChain } = require('./chain');
const { eventually } = require('./eventually');

const issuesIn = (panel) => panel.page.getByTestId('parameter-issues').count();

function testSavedNodes(stage) {
	test('a node of version 1 that holds no rows shows the three of its time', async () => {
		const parameters = { providers: undefined };
		const panel = await openChain(stage, { typeVersion: 1, parameters });

		await eventually(
			() => panel.chain(),
			['Anthropic claude-haiku-5-5', 'OpenAI gpt-6-luna', 'Gemini gemini-3.5-flash-lite'],
		);
		await eventually(() => issuesIn(panel), 0);
	});

	for (const typeVersion of [1, 2]) {
		test(`version ${typeVersion} shows a model picked From List, and row names saved as text`, async () => {
			const model = { __rl: true, mode: 'list', value: 'picked', cachedResultName: 'picked' };
			const values = ['anthropic', 'openai'].map((provider) => ({ provider, model }));
			const options = { simulateFailure: 'anthropic, openai', preferredProvider: 'OpenAI' };
			const parameters = { providers: { values }, options };
			const providers = ['anthropic', 'openai'];
			const panel = await openChain(stage, { typeVersion, providers, parameters });

			await eventually(() => panel.chain(), ['Anthropic picked', 'OpenAI picked']);
			await eventually(() => panel.value('simulateFailure'), 'anthropic, openai');
			await eventually(() => panel.value('preferredProvider'), 'OpenAI');
			await eventually(() => issuesIn(panel), 0);
			await panel.type('prompt', 'An edit');
			await panel.close();
			assert.deepEqual((await stage.canvas.exportedParameters(NODE)).options, options);

			const reset = { operation: 'reset', resetProvider: "another node's row" };
			await openChain(stage, { typeVersion, parameters: reset });
			await eventually(() => panel.value('resetProvider'), reset.resetProvider);
			await eventually(() => issuesIn(panel), 0);
		});
	}

	for (const folder of ['workflows', 'workflows-2']) {
		for (const file of readdirSync(recordPath(folder))) {
			test(`opening the nodes of ${folder}/${file} shows no issue, and changes nothing`, async () => {
				const { n8n, practice, canvas } = stage;
				const saved = readRecord(`${folder}/${file}`);
				const ours = saved.nodes.filter(({ type }) => type.startsWith(PACKAGE_NAME));
				const credentials = Object.values(await createPracticeCredentials(n8n, practice));
				await canvas.open(await n8n.createWorkflow(saved, credentials));
				const before = await canvas.exported();

				for (const { name, parameters } of ours) {
					const panel = await canvas.openNode(name);
					const rows = parameters.providers?.values;
					if (rows) await eventually(() => panel.rows.count(), rows.length);
					for (const option of Object.keys(parameters.options ?? {})) {
						if (option !== 'binaryData') await panel.field(option).last().waitFor();
					}
					await eventually(() => issuesIn(panel), 0);
					await panel.close();
				}

				const parametersOf = ({ nodes }) => nodes.map(({ parameters }) => parameters);
				assert.deepEqual(parametersOf(await canvas.exported()), parametersOf(before));
			});
		}
	}
}

module.exports = { testSavedNodes };
