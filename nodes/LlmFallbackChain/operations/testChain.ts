import { findSlackProblem } from '../../shared/alerts/slack';
import { systemClock } from '../../shared/base/clock';
import { runChain } from '../../shared/engine/chain';
import { RowMemories } from '../../shared/engine/rows/rowMemory';
import { textMessage } from '../../shared/chat/conversation';
import { SLACK_CREDENTIAL } from '../../shared/n8n/credentials';
import { Group } from '../../shared/options/field';
import { resolveRequest } from '../../shared/request/chatInput';
import type { RowSettings } from '../../shared/settings/rows';
import { readRules } from '../../shared/settings/rules';
import { MemoryStore } from '../../shared/stores/memory';
import type { Inspection, Subject } from './inspection';

const INPUT = {
	messages: [textMessage('user', 'Reply with the word OK.')],
	rules: readRules(new Group({}), 'node'),
};

const UNMEASURED = { model: null, http_status: null, latency_ms: null, warnings: [] };

/** A chain of this row alone, on a store of its own: no circuit stops the call or hears of it. */
async function testRow(row: RowSettings, { settings, router, signal }: Subject) {
	const policy = {
		...settings.policy,
		retryBackoffMs: [],
		repairAttempts: 0,
		totalTimeoutMs: Infinity,
	};
	const request = resolveRequest(INPUT, { ...settings, policy, rows: [row] }, router.rowFor);
	const memories = new RowMemories(systemClock);
	const deps = {
		memories,
		store: new MemoryStore(),
		clock: systemClock,
		random: Math.random,
		signal,
	};
	const { attempts, skipped, warnings } = (await runChain({ ...request, longestWaitMs: 0 }, deps))
		.result;

	const attempt = attempts.at(-1);
	return {
		provider: row.name,
		valid: attempt?.valid ?? false,
		fail_reason: attempt?.fail_reason ?? skipped[0]?.reason ?? null,
		message: attempt?.message ?? skipped[0]?.message ?? 'The row answered.',
		model: attempt?.model ?? row.model,
		http_status: attempt?.http_status ?? null,
		latency_ms: attempt?.latency_ms ?? null,
		warnings,
	};
}

const serviceItem = (
	provider: string,
	label: string,
	problem: string | undefined,
	allWell: string,
) => ({
	provider,
	valid: problem === undefined,
	fail_reason: problem === undefined ? null : 'unavailable',
	message: problem === undefined ? allWell : `${label} cannot be used: ${problem}.`,
	...UNMEASURED,
});

/** The default store gets an item only if something is wrong. */
async function testStore({ settings, router }: Subject) {
	const problem = await (await router.storage(settings)).findProblem();
	if (settings.store !== 'postgres') {
		return problem === undefined
			? []
			: [serviceItem('embedded', 'The embedded store', problem, '')];
	}
	const schema = `schema "${settings.policy.postgresSchema}"`;
	const allWell = `The tables in ${schema} can be written.`;
	return [serviceItem('postgres', `Postgres (${schema})`, problem, allWell)];
}

async function testSlack({ router }: Subject) {
	const loaded = await router.credentials.loadService(SLACK_CREDENTIAL, 'Slack');
	const problem =
		'problem' in loaded ? loaded.problem : await findSlackProblem(router.http, loaded.credential);
	return serviceItem(
		'slack',
		'Slack',
		problem,
		'The token may post. A drill proves the channel too.',
	);
}

export const test: Inspection = async (subject) => {
	const { rows, slackAlerts } = subject.settings;
	const items: object[] = [];
	for (const row of rows) items.push(await testRow(row, subject));
	items.push(...(await testStore(subject)));
	if (slackAlerts) items.push(await testSlack(subject));
	return items;
};
