const assert = require('node:assert/strict');
const { test } = require('node:test');
const { useRig } = require('../support/rig');

const rig = useRig();
const ROW = { id: 7, text: 'Late again.' };

function enrich(rows, answer, { node, binary, ...settings } = {}) {
	if (answer) rig.practice.anthropic.play({ text: answer });
	return rig.run({
		prompt: '={{ $json.text }}',
		outputMode: 'merge',
		host: { items: rows.map((json) => ({ json, binary })), node },
		...settings,
	});
}

const columnsOf = (item) => Object.fromEntries(Object.entries(item).slice(0, -1));
const asJson = { validation: { requireJson: true } };

test("the input's columns and files come first, then the answer's keys, then the item", async () => {
	const binary = { scan: { mimeType: 'text/plain', data: 'aGk=' } };
	const { outputs } = await enrich([ROW], '{"mood": "cross"}', { ...asJson, binary });
	const [{ json, ...item }] = outputs[0];
	assert.deepEqual(Object.keys(json), ['id', 'text', 'mood', 'llm']);
	assert.deepEqual([json.mood, json.llm.status, json.llm.warnings], ['cross', 'success', []]);
	assert.deepEqual(item, { binary, pairedItem: { item: 0 } });
});

for (const [answer, settings, output] of [
	['Cross.', {}, 'Cross.'],
	['["late", "cross"]', asJson, ['late', 'cross']],
	['0', asJson, 0],
	['false', asJson, false],
]) {
	test(`the answer ${answer} goes under "output"`, async () => {
		const { success } = await enrich([ROW], answer, settings);
		assert.deepEqual(columnsOf(success[0]), { ...ROW, output });
	});
}

for (const validation of [
	{ requiredKeys: 'text' },
	{ jsonExample: '{"text": "An example."}' },
	{ jsonSchema: '{"type": "object", "properties": {"text": {"type": "string"}}}' },
]) {
	test(`a column is replaced only by a key that ${Object.keys(validation)} names`, async () => {
		const { success } = await enrich([ROW], '{"id": 1, "text": "Tidied.", "llm": 2}', {
			validation,
		});
		assert.deepEqual(columnsOf(success[0]), { id: 7, text: 'Tidied.' });
		assert.match(success[0].llm.warnings.join(), /"id", "llm" did not replace/);
	});
}

test("a caller's rules cannot name a column", async () => {
	const body = { prompt: 'Hi', validation: { required_keys: ['id'] } };
	const { success } = await enrich([{ id: 7, body }], '{"id": 1}', { inputMode: 'request' });
	assert.deepEqual([success[0].id, success[0].llm.parsed.id], [7, 1]);
});

test('an "output" and an "llm" of the input are moved aside, and a warning says where', async () => {
	const { success, hints } = await enrich([{ ...ROW, output: 'Mine.', llm: 'gpt' }], 'Cross.');
	const [{ output, input_output, input_llm, llm }] = success;
	assert.deepEqual([output, input_output, input_llm], ['Cross.', 'Mine.', 'gpt']);
	assert.match(llm.warnings.join(), /moved to "input_output".*moved to "input_llm"/);
	assert.match(hints[0].message, /moved to .*input_output/);
});

test('an item that goes on as an error has no "output", and loses no column', async () => {
	rig.playAll('500');
	const items = [{ json: { ...ROW, output: 'An earlier answer.', error: 'E42' } }];
	const host = { items, wired: ['success'], node: { onError: 'continueRegularOutput' } };
	const [{ error, ...columns }] = (await rig.run({ outputMode: 'merge', host })).success;
	assert.deepEqual(columns, { ...ROW, input_output: 'An earlier answer.', input_error: 'E42' });
	assert.match(error, /got no answer/);
});

test('of three nodes in a row the newest has "output", and nothing earlier is lost', async () => {
	let rows = [ROW];
	for (const answer of ['One.', 'Two.', 'Three.']) rows = (await enrich(rows, answer)).success;
	const [item] = rows;
	assert.deepEqual(
		[item.input_output, item.input_output_2, item.output],
		['One.', 'Two.', 'Three.'],
	);
	assert.deepEqual(
		[item.input_llm, item.input_llm_2, item.llm].map(({ output, warnings }) => [output, warnings]),
		[
			['One.', []],
			['Two.', []],
			['Three.', []],
		],
	);
});

test("a second node adds its keys, and replaces the first node's but not the owner's", async () => {
	const first = await enrich([ROW], '{"mood": "cross", "late": true}', asJson);
	const { success } = await enrich(first.success, '{"mood": "calm", "id": 1}', asJson);
	const { llm, input_llm, ...columns } = success[0];
	assert.deepEqual(columns, { ...ROW, mood: 'calm', late: true });
	assert.deepEqual([input_llm.parsed.mood, llm.parsed.id], ['cross', 1]);
});

test('a stale answer is merged, and a Degraded item gains only "llm"', async () => {
	await enrich([ROW], '{"mood": "cross"}', asJson);
	rig.playAll('too-long');
	const other = { id: 8, text: 'New.' };
	const { stale, degraded } = await enrich([ROW, other], undefined, asJson);
	assert.deepEqual(columnsOf(stale[0]), { ...ROW, mood: 'cross' });
	assert.deepEqual([columnsOf(degraded[0]), degraded[0].llm.status_code], [other, 503]);
});

test('blank cells leave by Degraded as 400s, and the rest of the batch runs', async () => {
	const rows = [{ text: '' }, ROW, { text: ' \n' }, { text: null }, {}, { text: 0 }];
	const { success, degraded } = await enrich(rows);
	assert.deepEqual(degraded.map(columnsOf), [rows[0], ...rows.slice(2, 5)]);
	assert.deepEqual(new Set(degraded.map(({ llm }) => llm.status_code)), new Set([400]));
	assert.deepEqual([success.length, rig.callCount], [2, 2]);

	const plain = await enrich(rows, undefined, { outputMode: 'result' });
	assert.deepEqual([plain.success.length, plain.degraded[0].status_code], [2, 400]);
});

test("a Prompt field left blank is still the owner's mistake", async () => {
	const { error } = await enrich([ROW], undefined, { prompt: '' });
	assert.match(error.message, /is empty. Write what to ask/);
});

test('an item that cannot be asked keeps its columns', async () => {
	const { degraded } = await enrich([ROW], undefined, {
		options: { binaryProperties: 'scan' },
	});
	assert.deepEqual([columnsOf(degraded[0]), degraded[0].llm.status], [ROW, 'invalid']);
});
