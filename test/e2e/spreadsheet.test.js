// The spreadsheet sample, as it is shipped.

const assert = require('node:assert/strict');
const { test } = require('node:test');
const { startN8n } = require('../../scripts/n8n');
const { createPracticeCredentials } = require('../../scripts/n8n/sample');
const { badDay } = require('../../scripts/practice/days');
const SAMPLE = require('../../workflows/spreadsheet.json');
const { useStage } = require('./support/stage');

const ROWS = Array.from({ length: 200 }, (_, index) => index + 1);

const stage = useStage(async ({ practice }) => {
	const n8n = await startN8n();
	const { openai } = await createPracticeCredentials(n8n, practice, { providers: ['openai'] });
	return { n8n, openai };
});

async function enrich() {
	const { n8n, openai } = stage;
	const { id } = await n8n.createWorkflow(SAMPLE, [openai]);
	const start = { triggerToStartFrom: { name: 'Start' } };
	const { executionId } = await n8n.rest('POST', `/workflows/${id}/run`, start);
	const { runData, error } = await n8n.execution(executionId);
	assert.ifError(error);
	return runData['Only the columns'].flatMap(({ data }) => data.main[0].map(({ json }) => json));
}

test('200 rows under a rate limit all get their columns, and keep their own', async () => {
	const limit = { limit: 10, windowMs: 600, firstTokenMs: 0, writingMs: 0 };
	stage.practice.openai.play(badDay('rate-limit', limit));

	const rows = await enrich();

	assert.deepEqual(
		rows.map(({ row, status }) => [row, status]),
		ROWS.map((row) => [row, 'success']),
	);
	assert.deepEqual(
		Object.keys(rows[0]).sort(),
		'needs_reply product review row sentiment status topic'.split(' '),
	);
});

test('a row that gets no answer is kept in its place', async () => {
	const isHard = ({ body }) => /kettle:.*Broke/.test(JSON.stringify(body.messages));
	stage.practice.openai.play((call) => (isHard(call) ? 'refusal' : 'ok'));

	const rows = await enrich();

	assert.deepEqual(
		rows.map(({ row, status }) => [row, status]),
		ROWS.map((row) => [row, row % 20 === 1 ? 'degraded' : 'success']),
	);
});
