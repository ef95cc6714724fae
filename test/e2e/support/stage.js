// What every test in real n8n stands on.

const { randomUUID } = require('node:crypto');
const { after, before, beforeEach } = require('node:test');
const { startPractice } = require('../../../scripts/practice');
const { query } = require('../../../scripts/services/postgres');
const { cleanUp } = require('../../../scripts/system/cleanup');

if (!process.env.TEST_POSTGRES) throw new Error('Run this with `npm run test:e2e -- <file>`.');

async function createDatabase() {
	const server = JSON.parse(process.env.TEST_POSTGRES);
	const database = `test_${randomUUID().slice(0, 8)}`;
	await query(server, `CREATE DATABASE ${database}`);
	return { ...server, database };
}

/**
 * Call it once, at the top of a file. The stage has `practice`, reset before each test; `postgres`,
 * the connection to an empty database; and whatever `setUp(stage)` resolves to. All that the file
 * started is stopped after its last test.
 */
function useStage(setUp = () => {}) {
	const stage = {
		breakAllProviders() {
			for (const name of ['anthropic', 'openai', 'gemini']) stage.practice[name].play('500');
		},
	};

	before(async () => {
		stage.practice = await startPractice();
		stage.postgres = await createDatabase();
		Object.assign(stage, await setUp(stage));
	});
	beforeEach(() => stage.practice.reset());
	after(async () => {
		await cleanUp();
		await stage.practice.close();
	});
	return stage;
}

module.exports = { useStage };
