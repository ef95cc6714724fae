// Each way of installing the package, into an n8n whose folder is outside the checkout.

const assert = require('node:assert/strict');
const { existsSync } = require('node:fs');
const { join } = require('node:path');
const { test } = require('node:test');
const { name: PACKAGE_NAME } = require('../../package.json');
const { startN8n } = require('../../scripts/n8n');
const { createPracticeCredentials, publishSample } = require('../../scripts/n8n/sample');
const { run } = require('../../scripts/system/processes');
const { scratchFolder } = require('../../scripts/system/scratch');
const { ROOT } = require('../../scripts/toolchain/project');
const REQUEST = require('./support/request.json');
const { useStage } = require('./support/stage');

const N8N_WITHOUT_AI_SDK = '1.123.81';

const stage = useStage();

/** A repository of the working tree as it is now, so that uncommitted changes are tested too. */
async function snapshotRepository() {
	const { path } = scratchFolder('repository');
	const identity = ['-c', 'user.name=Test', '-c', 'user.email=test@example.com'];
	const git = (...args) =>
		run('git', [`--git-dir=${path}`, `--work-tree=${ROOT}`, ...identity, ...args], { cwd: ROOT });
	await run('git', ['init', '--bare', path]);
	await git('add', '--all');
	await git('commit', '--no-gpg-sign', '--no-verify', '--message=Snapshot');
	return `git+file://${path}`;
}

async function assertLoadsAndAnswers(n8n) {
	const { practice, postgres } = stage;
	const loaded = (await n8n.nodeTypes()).map(({ name }) => name);
	for (const name of ['llmFallbackChain', 'lmChatFallbackChain']) {
		assert.ok(loaded.includes(`${PACKAGE_NAME}.${name}`), `${name} did not load:\n${n8n.log()}`);
	}

	const sample = await publishSample(
		n8n,
		await createPracticeCredentials(n8n, practice, { postgres }),
	);
	practice.anthropic.play('529');
	const { status, body } = await sample.ask(REQUEST);
	assert.deepEqual([status, body.final_provider], [200, 'openai']);
	// A warning would mean that Postgres was not reached: pg or the SQL files did not come along.
	assert.deepEqual((await sample.lastItem()).warnings, []);
}

test('from the tarball, the nodes load and the chain answers', async (t) => {
	const n8n = await startN8n();
	t.after(n8n.stop);
	await assertLoadsAndAnswers(n8n);
});

test('from a git URL, the package builds itself, loads and answers', async (t) => {
	const n8n = await startN8n({ tarball: await snapshotRepository() });
	t.after(n8n.stop);
	await assertLoadsAndAnswers(n8n);
});

test(`on n8n ${N8N_WITHOUT_AI_SDK}, which lacks the AI node SDK, the main node works`, async (t) => {
	const n8n = await startN8n({ version: N8N_WITHOUT_AI_SDK });
	t.after(n8n.stop);
	assert.ok(!existsSync(join(n8n.installation.modules, '@n8n', 'ai-node-sdk')));
	await assertLoadsAndAnswers(n8n);
});
