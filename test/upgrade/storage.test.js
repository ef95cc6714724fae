// Each dump is a pg_dump of what a release stored: an answer of each row, a Degraded request, an
// open and a rate-limited circuit, and an alert's window. Format 2 adds spend and open incidents.

const assert = require('node:assert/strict');
const { hash } = require('node:crypto');
const { readFileSync } = require('node:fs');
const { test } = require('node:test');
const { onPostgres, run, uniqueName } = require('../support/database');
const { story, useRig } = require('../support/rig');
const { readRecord, recordPath } = require('./record');

const rig = useRig();
const ROWS = ['anthropic', 'openai', 'gemini'].map((provider) => ({ provider, model: 'model' }));
const HOUR_MS = 3_600_000;

/** The released recipe of a circuit's key. The address is part of it, and its port varies. */
const circuitKey = (origin, { name, path, headers }) =>
	hash('sha256', JSON.stringify([name, 'model', origin + path, headers]));

/** Loads a dump as if it had been written a moment ago, against today's practice providers. */
async function restore(name) {
	const recorded = readRecord(`${name}.json`);
	const schema = uniqueName();
	let dump = readFileSync(recordPath(`${name}.sql`), 'utf8').replaceAll('released', schema);
	for (const row of recorded.rows) {
		dump = dump.replaceAll(circuitKey(recorded.origin, row), circuitKey(rig.practice.url, row));
	}
	const ageMs = Date.now() - recorded.at;
	await run(
		dump
			.replace(/(?<="\w+At": ?)\d+/g, (time) => Number(time) + ageMs)
			.replace(/(?<="until": )\d+/g, Date.now() + HOUR_MS)
			.replace(/'\d{4}-\d\d-\d\d [\d:.]+\+00'/g, `$&::timestamptz + interval '${ageMs} ms'`)
			.replace(/'\d{4}-\d\d-\d\d'/g, `(now() AT TIME ZONE 'UTC')::date`),
	);
	const ask = ({ options, ...settings } = {}) =>
		rig.ask(
			onPostgres(schema, { rows: ROWS, options: { chainName: 'stored', ...options }, ...settings }),
		);
	return { recorded, schema, ask };
}

const assertHolds = (now, then, path) =>
	typeof then === 'object' && then !== null
		? Object.keys(then).forEach((key) => assertHolds(now[key], then[key], `${path}.${key}`))
		: assert.equal(now, then, path);

for (const [format, name] of [
	[1, 'dump'],
	[2, 'dump2'],
]) {
	test(`the log, circuits and windows of format ${format} are read whole`, async () => {
		const { recorded, schema, ask } = await restore(name);
		assertHolds(await ask({ operation: 'status' }), recorded.status, 'status');

		for (const [table, rows] of Object.entries(recorded.tables)) {
			const columns = Object.keys(rows[0]).join();
			assert.deepEqual(await run(`SELECT ${columns} FROM ${schema}.${table} ORDER BY id`), rows);
		}
		assert.deepEqual(
			await run(`SELECT substr(name, 8) AS name, (state ->> 'endsAt')::numeric AS ends
				FROM ${schema}.llm_state WHERE chain = ' windows of stored'`),
			await run(
				`SELECT name, floor(extract(epoch FROM ends_at) * 1000)::numeric AS ends FROM ${schema}.llm_windows`,
			),
		);
	});

	test(`the circuits of format ${format} are obeyed, and its answers served`, async () => {
		const { ask } = await restore(name);
		assert.deepEqual(story(await ask({ prompt: 'New' })), ['gemini ok']);

		rig.playAll({ status: 500, body: {} });
		const stale = await ask({ prompt: 'First', options: { totalTimeoutSeconds: 5 } });
		assert.deepEqual([stale.status, stale.output], ['stale', 'First answer']);

		// An old answer does not say which server wrote it, so it never passes for a fresh one.
		const options = { freshCacheSeconds: 3600, totalTimeoutSeconds: 5 };
		const second = await ask({ prompt: 'Second', options });
		assert.deepEqual([second.status, second.output], ['stale', 'Zweite Antwort 🙂']);
	});
}

test("format 2's spend still counts, its budget alert is not repeated, and its outage ends", async () => {
	const { ask } = await restore('dump2');
	const options = { cacheScope: 'ann', scopeDailyBudgetUsd: 0.02 };
	const capped = await ask({ prompt: 'New', options });
	assert.deepEqual([capped.status_code, capped.alerts], [429, []]);

	const [recovered, ...others] = (await ask({ prompt: 'New' })).alerts;
	assert.match(recovered.text, /has recovered.*\nThe outage hit 1 request/);
	assert.deepEqual(others, []);
});
