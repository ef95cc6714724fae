const assert = require('node:assert/strict');
const { test } = require('node:test');
const { query } = require('../../../scripts/services/postgres');
const { waitFor } = require('../../../scripts/system/wait');
const { ROUTES, post } = require('../../support/endpointClients');
const { openEndpoint } = require('./client');

/** Longer than n8n takes to exit when nothing holds it. */
const SLOW_LOG = `
	CREATE FUNCTION slowly() RETURNS trigger LANGUAGE plpgsql AS 'BEGIN PERFORM pg_sleep(0.7); RETURN NULL; END';
	CREATE TRIGGER slowly AFTER INSERT ON llm_requests EXECUTE FUNCTION slowly()`;

/** It stops n8n, so it must be the last test of its file. The stage needs a Postgres credential. */
function testStopping(stage) {
	test('when n8n stops, open requests end in an error to retry, and are logged and charged', async () => {
		const { n8n, practice, postgres } = stage;
		const endpoint = await openEndpoint(stage, ({ parameters }) => {
			parameters.store = 'postgres';
			parameters.providers.values[0].options = { inputPrice: 1000, outputPrice: 1000 };
		});
		await post(endpoint, 'messages');
		await query(postgres, SLOW_LOG);
		practice.anthropic.play({ chunks: ['The fox ', 'jumps'], fault: 'stall', afterChunks: 1 });
		const whole = ROUTES.map((path) => post(endpoint, path));
		await waitFor('the calls', () => practice.anthropic.calls.length === 4);
		const streams = await Promise.all(ROUTES.map((path) => post(endpoint, path, { stream: true })));

		process.kill(n8n.pid, 'SIGTERM');

		for (const response of await Promise.all(whole)) {
			const { status, headers } = response;
			const { code } = (await response.json()).error;
			assert.deepEqual(
				[status, code, headers.get('x-should-retry')],
				[503, 'server_stopping', 'true'],
			);
		}
		for (const stream of streams) assert.match(await stream.text(), /The fox[^]*server_stopping/);
		assert.equal(await n8n.exitCode, 0, n8n.log().slice(-1100));
		const charged = await query(
			postgres,
			`SELECT scope FROM llm_requests r JOIN llm_attempts a ON a.request_id = r.id
			WHERE r.chain = $1 AND r.status = 'stopped' AND a.cost_usd > 0`,
			[endpoint.chainName],
		);
		assert.deepEqual(charged, Array(6).fill({ scope: 'ann' }));
	});
}

module.exports = { testStopping };
