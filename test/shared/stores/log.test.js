const assert = require('node:assert/strict');
const { beforeEach, test } = require('node:test');
const { setTimeout: sleep } = require('node:timers/promises');
const { escapeIdentifier } = require('pg');
const { waitFor } = require('../../../scripts/system/wait');
const { connection, onPostgres, run, uniqueName } = require('../../support/database');
const { inTurn, useRig } = require('../../support/rig');
const { startProxy } = require('../../support/tcpProxy');

const rig = useRig();
let schema;
beforeEach(() => (schema = uniqueName()));

async function ask(settings) {
	const item = await rig.ask(onPostgres(schema, settings));
	assert.deepEqual(item.warnings, []);
	return item;
}

const select = (columns, table, rest = 'ORDER BY id') =>
	run(`SELECT ${columns} FROM ${escapeIdentifier(schema)}.${table} ${rest}`);

test('a request and its attempts are written before the item leaves', async () => {
	rig.practice.anthropic.play('401');
	const item = await ask();
	assert.deepEqual(
		await select(
			'prompt_hash, prompt_text, final_provider, final_output, degraded, request_uuid',
			'llm_requests',
		),
		[
			{
				prompt_hash: item.prompt_hash,
				prompt_text: 'A question.',
				final_provider: 'openai',
				final_output: item.output,
				degraded: false,
				request_uuid: item.request_id,
			},
		],
	);
	assert.deepEqual(
		await select('request_id, provider, http_status, valid, fail_reason', 'llm_attempts'),
		[
			{
				request_id: 1,
				provider: 'anthropic',
				http_status: 401,
				valid: false,
				fail_reason: 'auth_failed',
			},
			{ request_id: 1, provider: 'openai', http_status: 200, valid: true, fail_reason: null },
		],
	);
});

test('llm_provider_health follows the circuits, through a corrected key and a reset', async () => {
	const health = async () =>
		(await select('*', 'llm_provider_health', 'ORDER BY provider')).map(
			(line) =>
				`${line.provider} ${line.consecutive_failures} ${line.circuit_open} ${line.cooldown_until > new Date()}`,
		);
	const breakKey = (apiKey) => inTurn(3, () => ask({ keys: { anthropic: { apiKey } } }));
	const allWell = ['anthropic 0 false false', 'openai 0 false false'];

	await breakKey('wrong');
	assert.deepEqual(await health(), ['anthropic 3 true true', 'openai 0 false false']);
	await ask();
	assert.deepEqual(await health(), allWell);

	await breakKey('wrong again');
	await ask({ operation: 'reset' });
	assert.deepEqual(await health(), allWell);
});

test('a healthy request costs two statements', async (t) => {
	const proxy = await startProxy(connection);
	t.after(() => proxy.close());
	const settings = { credential: { port: proxy.port } };
	await ask(settings);
	proxy.transactions = 0;
	await inTurn(5, (index) => ask({ ...settings, prompt: `Question ${index}` }));
	assert.equal(proxy.transactions, 10);
});

test('an odd schema name, SQL, NUL and half a character all stay text', async () => {
	schema = `Odd "name"; ${schema} $1`;
	const odd = "'); DROP TABLE llm_requests; -- \0 \uD83D $2";
	rig.practice.anthropic.play({ status: 500, body: { error: { message: odd } } });
	rig.practice.openai.play({ text: odd });
	const item = await ask({
		prompt: odd,
		rows: [{ provider: 'anthropic', name: odd }, 'openai'],
		options: { chainName: odd },
	});

	const stored = "'); DROP TABLE llm_requests; -- \uFFFD \uFFFD $2";
	assert.equal(item.output, odd);
	assert.deepEqual(await select('prompt_text, final_output', 'llm_requests'), [
		{ prompt_text: stored, final_output: stored },
	]);
});

test('a logged prompt is cut at 64 KB, between characters', async () => {
	await ask({ prompt: '语'.repeat(30_000) });
	assert.deepEqual(await select('prompt_text', 'llm_requests'), [
		{ prompt_text: '语'.repeat(21_845) },
	]);
});

test('with logText off no prompt is stored, and an answer only while the cache needs it', async () => {
	const everything = async () =>
		JSON.stringify([await select('*', 'llm_requests'), await select('*', 'llm_attempts')]);
	rig.practice.anthropic.play({
		status: 400,
		body: { error: { message: 'Cannot do "private question"' } },
	});
	rig.practice.openai.play({ text: 'first answer' }, { text: 'second answer' });

	await ask({ prompt: 'private question', options: { logText: false, cacheWindowHours: 0.00005 } });
	assert.match(await everything(), /first answer/);
	await sleep(250);
	await ask({ prompt: 'private question', options: { logText: false, cacheWindowHours: 0 } });
	assert.doesNotMatch(await everything(), /private|answer"/);
});

test("retention deletes only this chain's rows, and none inside the cache window", async () => {
	const age = (prompt, days) =>
		run(
			`UPDATE ${schema}.llm_requests SET logged_at = now() - $2 * interval '1 day' WHERE prompt_text = $1`,
			[prompt, days],
		);
	await inTurn(2, (index) => ask({ prompt: ['old', 'cached'][index] }));
	await ask({ prompt: 'theirs', options: { chainName: 'another' } });
	await run(
		`INSERT INTO ${schema}.llm_requests (prompt_hash, prompt_text, created_at) VALUES ('h', 'by hand', '2001-01-01')`,
	);
	await Promise.all([age('old', 10), age('cached', 2), age('theirs', 10)]);
	const prompts = async () =>
		(await select('prompt_text', 'llm_requests')).map((row) => row.prompt_text);

	await ask({ prompt: 'keep all', options: { retentionDays: 0 } });
	assert.equal((await prompts()).length, 5);
	await ask({ prompt: 'new', options: { retentionDays: 1, cacheWindowHours: 72 } });
	assert.deepEqual(await prompts(), ['cached', 'theirs', 'by hand', 'keep all', 'new']);
	assert.equal((await select('id', 'llm_attempts')).length, 4);
});

test("a node's retention deletes its own requests, and never a neighbour's", async () => {
	const askAs = (id, retentionDays, prompt = id) =>
		ask({ prompt, host: { node: { id } }, options: { retentionDays } });
	await askAs('keeps all', 0);
	await askAs('default', 31);
	await run(`UPDATE ${schema}.llm_requests SET logged_at = now() - interval '40 days'`);
	await askAs('default', 30, 'new');
	assert.deepEqual(await select('prompt_text', 'llm_requests'), [
		{ prompt_text: 'keeps all' },
		{ prompt_text: 'new' },
	]);
});

test('a backlog of old rows is worked off with no request waiting for it', async () => {
	await ask({ options: { retentionDays: 0 } });
	await run(
		`INSERT INTO ${schema}.llm_requests (prompt_hash, prompt_text, chain, logged_at)
		 SELECT 'h', 'old', $1, '2001-01-01' FROM generate_series(1, 2500)`,
		[rig.chain],
	);
	await ask();
	await waitFor('the sweep', async () => (await select('id', 'llm_requests')).length === 2);
});
