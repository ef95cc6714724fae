const assert = require('node:assert/strict');
const { test } = require('node:test');
const { Workflow } = require('n8n-workflow');
const {
	shortenPathEvaluation,
	webhooks,
} = require('../../dist/nodes/LlmFallbackChainEndpoint/webhooks');
const { nodeType } = require('../support/nodeTypes');

function workflowWith(path) {
	const node = { name: 'Endpoint', type: 'llmFallbackChainEndpoint', parameters: { path } };
	const nodeTypes = { getByNameAndVersion: nodeType };
	return new Workflow({ nodes: [{ ...node, typeVersion: 1 }], connections: {}, nodeTypes });
}

function evaluate(path, expression) {
	const workflow = workflowWith(path);
	const node = workflow.getNode('Endpoint');
	return workflow.expression.getSimpleParameterValue(node, expression, 'internal', {});
}

test("the shortcut gives each path as n8n's own engine does, and leaves other expressions to it", () => {
	const typed = ['llm', ' /llm/ ', 'llm/v1', '//a/b/v1/', 'v1', 'llm-v1', 'é $&', ''];
	const paths = () => typed.map((one) => webhooks.map(({ path }) => evaluate(one, path)));
	const byN8n = paths();

	shortenPathEvaluation({ workflow: workflowWith('llm') });

	assert.deepEqual(paths(), byN8n);
	assert.deepEqual(byN8n[2].slice(-2), ['llm/v1', 'llm']);
	assert.equal(evaluate('llm', '={{ $parameter.path.length }}'), 3);
});
