// records/dump.sql is a pg_dump of what the release stored: an answer of each row, a Degraded
// request, an open and a rate-limited circuit, and an alert's window.

const assert = require('node:assert/strict');
const { hash } = require('node:crypto');
const { readFileSync } = require('node:fs');
const { test } = require('node:test');
const { onPostgres, run, uniqueName } = require('../support/database');
const { story, useRig } = require('../support/rig');
const { readRecord, recordPath } = require('./record');

const rig = useRig();
const recorded = readRecord('dump.json');
const ROWS = ['anthropic', 'openai', 'gemini'].map((provider) => ({ provider, model: 'model' }));

/** The released recipe of a circuit's key. The address is part of it, and its port varies. */
const circuitKey = (origin, { name, path, headers }) =>
	hash('sha256', JSON.stringify([name, 'model', origin + path, headers]));

/** Loads the dump as if it had been written a moment ago, against today's practice providers. */
async function restore() {
	const schema = uniqueName();
	let dump = readFileSync(recordPath('dump.sql'), 'utf8').replaceAll('released', schema);
	for (const row of recorded.rows) {
		dump = dump.replaceAll(circuitKey(recorded.origin, row), circuitKey(rig.practice.url, row));
	}
	const ageMs = Date.now() - recorded.at;
	await run(dump.replace(/(?<="(until|triedAt)": )\d+/g, (time) => Number(time) + ageMs));
	await run(`UPDATE ${schema}.llm_requests SET logged_at = logged_at + interval '${ageMs} ms';
		UPDATE ${schema}.llm_windows SET ends_at = ends_at + interval '${ageMs} ms'`);
	return schema;
}

for (const typeVersion of [1, 2]) {
	const ask = (schema, { options, ...settings } = {}) =>
		rig.ask(
			onPostgres(schema, {
				rows: ROWS,
				host: { node: { typeVersion } },
				options: { chainName: 'stored', ...options },
				...settings,
			}),
		);

	test(`version ${typeVersion} reads the released log and circuits whole`, async () => {
		const schema = await restore();
		const status = await ask(schema, { operation: 'status' });
		const holds = (now, then, path) =>
			typeof then === 'object' && then !== null
				? Object.keys(then).forEach((key) => holds(now[key], then[key], `${path}.${key}`))
				: assert.equal(now, then, path);
		holds(status, recorded.status, 'status');

		for (const [table, rows] of Object.entries(recorded.tables)) {
			const columns = Object.keys(rows[0]).join();
			assert.deepEqual(await run(`SELECT ${columns} FROM ${schema}.${table} ORDER BY id`), rows);
		}
	});

	test(`version ${typeVersion} obeys the released circuits and serves the released answers`, async () => {
		const schema = await restore();
		const options = { freshCacheSeconds: 3600, totalTimeoutSeconds: 5 };
		const fresh = await ask(schema, { prompt: 'Second', options });
		assert.deepEqual([fresh.cached, fresh.output], [true, 'Zweite Antwort 🙂']);

		assert.deepEqual(story(await ask(schema, { prompt: 'New' })), ['gemini ok']);

		rig.playAll({ status: 500, body: {} });
		const stale = await ask(schema, { prompt: 'First', options: { totalTimeoutSeconds: 5 } });
		assert.deepEqual([stale.status, stale.output], ['stale', 'First answer']);
	});
}
