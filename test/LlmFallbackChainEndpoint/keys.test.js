const assert = require('node:assert/strict');
const { test } = require('node:test');
const { NodeHelpers } = require('n8n-workflow');
const { readKeys } = require('../../dist/nodes/LlmFallbackChainEndpoint/keys');
const { credentials } = require('../support/nodeTypes');

const { properties } = credentials.find(({ name }) => name === 'llmChainEndpointApi');

/** n8n drops the value of each field that its conditions hide, before a node sees the credential. */
function read(saved) {
	const seen = NodeHelpers.getNodeParameters(properties, saved, true, false, null, null);
	const { callers, problems } = readKeys(seen);
	return { callers: callers.map(({ name, key }) => `${name}=${key}`), problems };
}

test('callers count whether they stand in the list or in a slot, even after empty ones', () => {
	const saved = { keys: 'ann:a, bob : b', caller30Name: ' Sales team ', caller30Key: 'c\n' };
	assert.deepEqual(read(saved), { callers: ['Sales team=c', 'ann=a', 'bob=b'], problems: [] });
});

test('a revoked caller loses its key in the list, and may have a new one in a slot', () => {
	const saved = { keys: 'ann:a bob:b', revoked: 'ann,', caller1Name: 'ann', caller1Key: 'new' };
	assert.deepEqual(read(saved), { callers: ['ann=new', 'bob=b'], problems: [] });
});

test('each mistake is named, and the other callers still hold', () => {
	const slots = { caller1Key: 'nameless', caller2Name: 'cy', caller2Key: 'b' };
	assert.deepEqual(read({ keys: 'ann:a bob:b', revoked: 'anne', ...slots }), {
		callers: ['ann=a'],
		problems: [
			'Caller 1 has no name.',
			'Caller 2 has the key of another caller.',
			'Entry 2 has the key of another caller.',
			'Revoked Callers has "anne", but the list has only "ann", "bob".',
		],
	});
});
