// Runs the built main node in this process, on n8n's own execution engine.

const { mkdtempSync, rmSync } = require('node:fs');
const { tmpdir } = require('node:os');
const { join } = require('node:path');

// n8n-core reads these as it loads, and writes a settings file.
const userFolder = mkdtempSync(join(tmpdir(), 'llm-chain-host-'));
Object.assign(process.env, { N8N_USER_FOLDER: userFolder, N8N_LOG_LEVEL: 'silent' });
process.on('exit', () => rmSync(userFolder, { recursive: true, force: true }));

const { ExecutionLifecycleHooks, WorkflowExecute } = require('n8n-core');
const { Workflow, createRunExecutionData } = require('n8n-workflow');
const { nodeType } = require('./nodeTypes');

const OUTPUTS = ['success', 'stale', 'degraded', 'errors'];
const BASE_URLS = {
	instanceBaseUrl: 'http://n8n.test/',
	webhookWaitingBaseUrl: 'http://n8n.test/webhook-waiting',
	formWaitingBaseUrl: 'http://n8n.test/form-waiting',
};
const sinkType = {
	description: { properties: [], inputs: ['main'], outputs: ['main'], version: 1 },
	execute: async () => [[]],
};
const nodeTypes = { getByNameAndVersion: (type, version) => nodeType(type, version) ?? sinkType };

/** A node's `credentials`. The ID of each is its type. */
const selecting = (credentials) =>
	Object.fromEntries(Object.keys(credentials).map((id) => [id, { id, name: id }]));

const link = (node) => ({ node, type: 'main', index: 0 });

function workflowAround(node, surroundings) {
	const { workflowId = 'workflow', workflowName = 'A workflow' } = surroundings;
	const { wired = OUTPUTS, others = [], links = {} } = surroundings;
	const blank = { type: 'sink', typeVersion: 1, position: [200, 0], parameters: {} };
	const targets = {
		Chain: OUTPUTS.map((name) => (wired.includes(name) ? ['Sink'] : [])),
		...links,
	};
	const connections = Object.entries(targets).map(([source, outputs]) => [
		source,
		{ main: outputs.map((names) => names.map(link)) },
	]);
	return {
		id: workflowId,
		name: workflowName,
		nodes: [node, ...[{ name: 'Sink' }, ...others].map((other) => ({ ...blank, ...other }))],
		connections: Object.fromEntries(connections),
		settings: { executionOrder: 'v1' },
	};
}

/** Resolves a credential's expressions for an item, as n8n does unless it is asked for the raw data. */
function resolved(data, mode, executeData, isRaw, at) {
	if (isRaw || !at || !JSON.stringify(data ?? {}).includes('"=')) return data;
	const { workflow, runExecutionData, runIndex, itemIndex, node, connectionInputData } = at;
	const item = [runExecutionData, runIndex, itemIndex, node.name, connectionInputData];
	return workflow.expression.getParameterValue(data, ...item, mode, {}, executeData);
}

function summarise({ data, status }) {
	const { runData, error, metadata: customData } = data.resultData;
	const [task] = runData.Chain ?? [];
	const outputs = task?.data?.main ?? [];
	const byOutput = OUTPUTS.map((name, index) => [
		name,
		(outputs[index] ?? []).map((item) => item?.json),
	]);
	return {
		...Object.fromEntries(byOutput),
		outputs,
		error,
		status,
		customData,
		hints: task?.hints ?? [],
	};
}

/**
 * `credentials` maps a type to its decrypted data, `items` are n8n items, and `wired` names the
 * outputs that lead somewhere: all, unless given. `others` are further nodes, and `links` gives a
 * node's targets for each output. The promise has a `cancel()`, which is the editor's Stop button.
 */
function runNode({ parameters, credentials = {}, items = [{ json: {} }], node, ...surroundings }) {
	const definition = workflowAround(
		{
			name: 'Chain',
			type: 'n8n-nodes-llm-fallback-chain.llmFallbackChain',
			typeVersion: 2,
			position: [0, 0],
			parameters: structuredClone(parameters),
			credentials: selecting(credentials),
			...node,
		},
		surroundings,
	);
	const workflow = new Workflow({ ...definition, nodeTypes, active: false });
	const { mode = 'manual', executionId = '42', onDecrypt } = surroundings;
	const instance = {
		executionId,
		...BASE_URLS,
		hooks: new ExecutionLifecycleHooks(mode, executionId, definition),
		credentialsHelper: {
			async getDecrypted(_instance, { id }, type, ...how) {
				onDecrypt?.(type, { isRaw: how[2] });
				return resolved(await credentials[id], ...how);
			},
			isCredentialUsableByNode: () => true,
		},
	};
	const nodeExecutionStack = [
		{ node: workflow.getNode('Chain'), data: { main: [items] }, source: null },
	];
	const runData = createRunExecutionData({ executionData: { nodeExecutionStack } });
	const running = new WorkflowExecute(instance, mode, runData).processRunExecutionData(workflow);
	return Object.assign(running.then(summarise), { cancel: () => running.cancel() });
}

module.exports = { BASE_URLS, runNode, selecting };
