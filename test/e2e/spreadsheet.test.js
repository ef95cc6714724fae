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

async function enrich(workflow = SAMPLE) {
	const { n8n, openai } = stage;
	const { id } = await n8n.createWorkflow(workflow, [openai]);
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
		rows.map(({ row, llm_status }) => [row, llm_status]),
		ROWS.map((row) => [row, 'success']),
	);
	assert.deepEqual(
		Object.keys(rows[0]).sort(),
		'llm_status needs_reply product review row sentiment topic'.split(' '),
	);
});

test('a row that gets no answer is kept in its place', async () => {
	const isHard = ({ body }) => /kettle:.*Broke/.test(JSON.stringify(body.messages));
	stage.practice.openai.play((call) => (isHard(call) ? 'refusal' : 'ok'));

	const rows = await enrich();

	assert.deepEqual(
		rows.map(({ row, llm_status }) => [row, llm_status]),
		ROWS.map((row) => [row, row % 20 === 1 ? 'degraded' : 'success']),
	);
});

test("a user's own rows need no column `row`, and keep their order and their `status`", async () => {
	const own = [
		{ product: '', review: '', status: 'new', 'price.net': '' },
		{ product: 'lamp', review: 'Fine.', status: 'shipped', 'price.net': '12' },
	];
	const workflow = structuredClone(SAMPLE);
	const { parameters } = workflow.nodes.find(({ name }) => name === 'Make up reviews');
	parameters.assignments.assignments[0].value = `={{ ${JSON.stringify(own)} }}`;

	const [blank, answered] = await enrich(workflow);

	assert.deepEqual(blank, { ...own[0], llm_status: 'invalid' });
	assert.deepEqual(answered, { ...answered, ...own[1], llm_status: 'success' });
});
