// What status and the report say is wrong now, and what happened, alike on every store.

const assert = require('node:assert/strict');
const { describe, test } = require('node:test');
const { waitFor } = require('../../scripts/system/wait');
const { bothStores } = require('../support/database');
const { inTurn, useRig } = require('../support/rig');

const HOUR_MS = 3_600_000;

const rig = useRig();
const onMemory = (settings) => ({ store: 'memory', ...settings });

/** As the sample's node: no row, no key and no chain of its own. */
const reportOn = (on) => (filter) =>
	rig.ask(
		on({
			operation: 'report',
			allChains: true,
			filter: JSON.stringify({ chain: rig.chain, ...filter }),
			providers: {},
			keys: { anthropic: null, openai: null, gemini: null },
			host: { workflowId: 'the page' },
		}),
	);

const rowsOf = ({ chains: [{ rows }] }) =>
	rows.map(({ provider, state }) => `${provider} ${state}`);

for (const [store, on] of [['memory', onMemory], ...bothStores()]) {
	describe(store, () => {
		const ask = (settings) => rig.ask(on(settings));
		const report = reportOn(on);

		test("a chain has its workflow's name, and rows that were never tried say so", async () => {
			const before = new Date().toISOString();
			await ask({ host: { workflowName: 'Support bot' } });

			const status = await report();
			const [{ name, state, rows }] = status.chains;
			assert.deepEqual([name, state], ['Support bot', 'ok']);
			assert.deepEqual(rowsOf(status), [
				'anthropic ok',
				'openai never_tried',
				'gemini never_tried',
			]);
			assert.ok(rows[0].last_answered_at >= before);
			assert.match(status.html, /Nothing is wrong now.*2 rows.*Last answered.*Never tried/s);
			assert.doesNotMatch(status.html, /credential/);
		});

		test("a backup's dead key needs action after one call, and until a reset", async () => {
			rig.practice.anthropic.play('500', 'ok');
			await inTurn(2, () => ask({ keys: { openai: { apiKey: 'revoked' } } }));

			const status = await report();
			assert.deepEqual(rowsOf(status), ['anthropic ok', 'openai needs_action', 'gemini ok']);
			assert.match(status.html, /A workflow needs action.*openai: the key was refused/s);
			const [{ provider, cause, ended_at }, ...more] = status.incidents;
			assert.deepEqual([provider, cause, ended_at, more], ['openai', 'auth_failed', null, []]);

			await ask({ operation: 'reset', providers: {} });
			assert.equal((await report()).chains[0].state, 'ok');
		});

		for (const [fault, key] of [
			['missing', null],
			['refused', { apiKey: 'revoked' }],
		]) {
			test(`a backup whose key was ${fault} needs no action once that is mended, though it is not called`, async () => {
				rig.practice.anthropic.play('500', 'ok');
				await inTurn(2, () => ask({ keys: { openai: key } }));
				assert.equal(rowsOf(await report())[1], 'openai needs_action');

				const { attempts } = await ask();
				assert.equal(attempts.length, 1);
				assert.deepEqual(rowsOf(await report()), [
					'anthropic ok',
					'openai never_tried',
					'gemini ok',
				]);
			});
		}

		test('an outage is kept once it is over, and each request links to its execution', async () => {
			const rows = ['anthropic', 'openai'];
			await ask({ rows });
			rig.playAll('500');
			await ask({ rows, host: { executionId: '7' } });
			await ask({ rows, prompt: 'New.', host: { executionId: '8' } });
			assert.equal((await report()).chains[0].state, 'down');
			rig.practice.openai.play('ok');
			await ask({ rows, host: { executionId: '9' } });

			const { chains, incidents, troubled_requests, html } = await report();
			assert.equal(chains[0].state, 'failing');
			assert.deepEqual(
				incidents
					.map((one) => `${one.provider} ${one.cause} ${one.failures} ${one.ended_at !== null}`)
					.sort(),
				[
					'anthropic server_error 3 false',
					'null server_error 2 true',
					'openai server_error 2 true',
				],
			);
			const url = (id) => `http://n8n.test/workflow/${rig.chain}/executions/${id}`;
			assert.deepEqual(
				troubled_requests.map(({ outcome, cause, execution_url }) => [
					outcome,
					cause,
					execution_url,
				]),
				[
					['failed_over', 'server_error', url(9)],
					['degraded', 'server_error', url(8)],
					['stale', 'server_error', url(7)],
				],
			);
			assert.ok(html.includes(`<a href="${url(8)}">Execution 8</a>`));
		});

		test('a spent budget is no outage, and leaves the latency and the hit rate alone', async () => {
			const settings = {
				rows: [{ provider: 'anthropic', inputPrice: 0, outputPrice: 1000 }],
				options: { cacheScope: 'ann', scopeDailyBudgetUsd: 0.02, maxTokens: 20 },
			};
			const [answered] = await inTurn(4, (n) => ask({ ...settings, prompt: `Question ${n}` }));

			const status = await report();
			const { over_budget, degraded, primary_hit_rate, latency_ms, incidents } = status;
			assert.deepEqual([over_budget, degraded, primary_hit_rate, incidents], [3, 0, 1, []]);
			assert.deepEqual(latency_ms, { p50: answered.latency_ms, p95: answered.latency_ms });
			assert.equal(status.chains[0].state, 'over_budget');
			const budget = {
				of: 'caller',
				name: 'ann',
				period: 'day',
				spent_usd: 0.02,
				budget_usd: 0.02,
			};
			assert.deepEqual(status.budgets, [{ chain: rig.chain, ...budget, is_spent: true }]);
			assert.match(status.html, /Spent: \$0\.02 of \$0\.02 today/);
		});

		test('a stopped request is listed, and no row is blamed', async () => {
			rig.practice.anthropic.play('hang');
			const running = rig.run(on({}));
			await waitFor('the call', () => rig.callCount === 1);
			running.cancel();
			await running.catch(() => {});

			const status = await waitFor('the log', async () => {
				const current = await report();
				return current.stopped === 1 && current;
			});
			const [{ outcome, failures }] = status.troubled_requests;
			assert.deepEqual([outcome, failures, status.incidents], ['stopped', [], []]);
		});

		test('a filter narrows it to a caller or a calendar month', async () => {
			await inTurn(3, (n) => ask({ options: { cacheScope: n === 0 ? 'a&b' : 'bob' } }));
			const now = new Date();

			assert.match((await report()).html, /href="\?chain=[\w-]+&#38;caller=a%26b"/);
			assert.equal((await report({ caller: 'a&b' })).requests, 1);
			assert.equal((await report({ period: 'month' })).requests, 3);
			assert.equal((await report({ period: now.toISOString().slice(0, 7) })).requests, 3);
			assert.equal((await report({ period: 'Week' })).period_hours, 168);

			const past = await report({ period: '2024-02' });
			assert.deepEqual([past.requests, past.period_hours], [0, 29 * 24]);
			assert.match(past.html, /for a period that the log does not cover/);
			assert.match((await report({ period: 'year' })).html, /&#34;year&#34; was ignored/);
		});

		test('the worst chain comes first, and a fault of several chains is one incident', async () => {
			const names = ['well', 'dead key', 'down', 'dead key too'].map(
				(name) => `${name} ${rig.chain}`,
			);
			const dead = { keys: { anthropic: { apiKey: 'revoked' } } };
			const settings = [{}, dead, { ...dead, rows: ['anthropic'] }, dead];
			await inTurn(4, (n) => ask({ ...settings[n], options: { chainName: names[n] } }));

			const { chains, incidents } = await report({ chain: '' });
			const order = chains.map(({ chain }) => names.indexOf(chain)).filter((n) => n >= 0);
			assert.deepEqual(order, [2, 1, 3, 0]);
			const ofRow = incidents.filter((one) => one.provider && one.chains.includes(names[1]));
			assert.equal(ofRow.length, 1);
			assert.ok(names.slice(1).every((name) => ofRow[0].chains.includes(name)));
		});
	});
}

describe('as time passes', () => {
	const report = reportOn((settings) => settings);
	function clockOf(t) {
		const start = Date.now();
		const now = t.mock.method(Date, 'now');
		return (hours) => now.mock.mockImplementation(() => start + hours * HOUR_MS);
	}

	test('an incident lasts from its first failure to its last, however late the next request is', async (t) => {
		const setHour = clockOf(t);
		for (const [hour, step] of [
			[0, '500'],
			[0.5, '500'],
			[20, 'ok'],
		]) {
			setHour(hour);
			rig.practice.anthropic.play(step);
			await rig.ask();
		}
		assert.deepEqual(
			(await report()).incidents.map((one) => one.length_seconds),
			[1800],
		);
		setHour(30);
		assert.deepEqual((await report()).incidents, []);
	});

	test('an old outage is not called current, and a chain that is no longer used raises no alarm', async (t) => {
		const setHour = clockOf(t);
		setHour(0);
		rig.playAll('500');
		await rig.ask();
		const stateAt = async (hour) => (setHour(hour), (await report()).chains[0].state);
		assert.deepEqual(
			[await stateAt(1), await stateAt(30), await stateAt(240)],
			['down', 'failed_last', 'idle'],
		);
	});
});

test("the page shows each row's last rehearsal, and a failed one needs action", async () => {
	rig.practice.gemini.play('too-long');
	await rig.ask({ options: { rehearseEveryHours: 1 } });
	const status = await waitFor('the rehearsals', async () => {
		const current = await rig.ask({ operation: 'report' });
		return current.chains[0].state !== 'ok' && current;
	});
	assert.deepEqual(rowsOf(status), ['anthropic ok', 'openai ok', 'gemini needs_action']);
	assert.match(status.html, /Rehearsal passed.*the prompt is too long.*Rehearsal failed/s);
});

test('a filter cannot widen a report of one chain', async () => {
	await rig.ask({ options: { chainName: `other ${rig.chain}` } });
	await rig.ask();
	const filter = JSON.stringify({ chain: `other ${rig.chain}` });
	assert.equal((await rig.ask({ operation: 'report', filter })).chain, rig.chain);
});

test('a report is a file too, covers all chains in a workflow that has none, and has no dead links', async () => {
	await rig.ask();
	const { outputs } = await rig.run({ operation: 'report', host: { workflowId: 'new' } });
	const [{ json, binary }] = outputs[0];
	assert.ok(json.chains.some(({ chain }) => chain === rig.chain));
	assert.equal(Buffer.from(binary.data.data, 'base64').toString(), json.html);
	assert.deepEqual(
		[binary.data.fileName, binary.data.mimeType],
		['llm-chain-report.html', 'text/html'],
	);
	assert.doesNotMatch(json.html, /href="\?/);
});

describe("an execution's custom data", () => {
	test('has the worst trouble of its items, if they had any', async () => {
		assert.equal((await rig.run()).customData?.llm_outcome, undefined);
		rig.practice.anthropic.play('ok', '500', 'ok');
		const host = { items: Array(3).fill({ json: {} }) };
		assert.deepEqual((await rig.run({ host })).customData, { llm_outcome: 'failed_over' });
	});

	test("leaves the last key to the owner's own", async () => {
		rig.practice.anthropic.play('500');
		const markBeside = async (keys) => {
			const jsCode = '$execution.customData.set("key", "value");'.repeat(keys);
			return (await rig.run({ prompt: jsCode })).customData?.llm_outcome;
		};
		assert.deepEqual([await markBeside(6), await markBeside(7)], ['failed_over', undefined]);
	});
});
