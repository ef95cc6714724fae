const assert = require('node:assert/strict');
const { test } = require('node:test');
const { NodeHelpers } = require('n8n-workflow');
const { readKeys } = require('../../dist/nodes/LlmFallbackChainEndpoint/keys');
const { post } = require('../support/endpointClients');
const { useEndpoints } = require('../support/endpointHost');
const { credentials } = require('../support/nodeTypes');
const { useRig } = require('../support/rig');

const open = useEndpoints(useRig());

const { properties } = credentials.find(({ name }) => name === 'llmChainEndpointApi');

/** n8n drops the value of each field that its conditions hide, before a node sees the credential. */
function read(saved) {
	const seen = NodeHelpers.getNodeParameters(properties, saved, true, false, null, null);
	const { callers, problems } = readKeys(seen);
	return { callers: callers.map(({ name, key }) => `${name}=${key}`), problems };
}

/** Keys that are long enough. */
const [A, B, C] = ['a', 'b', 'c'].map((letter) => letter.repeat(16));

test('callers count whether they stand in the list or in a slot, even after empty ones', () => {
	const slot = { caller30Name: ' Sales team ', caller30Key: `${C}\n` };
	assert.deepEqual(read({ keys: `ann:${A}, bob : ${B}`, ...slot }), {
		callers: [`Sales team=${C}`, `ann=${A}`, `bob=${B}`],
		problems: [],
	});
});

test('a revoked caller loses its key in the list, and may have a new one in a slot', () => {
	const saved = { keys: `ann:${A} bob:${B}`, revoked: 'ann,', caller1Name: 'ann', caller1Key: C };
	assert.deepEqual(read(saved), { callers: [`ann=${C}`, `bob=${B}`], problems: [] });
});

test('each mistake is named, and the other callers still hold', () => {
	const slots = { caller1Key: C, caller2Name: 'cy', caller2Key: B };
	assert.deepEqual(read({ keys: `ann:${A} bob:${B}`, revoked: 'anne', ...slots }), {
		callers: [`ann=${A}`],
		problems: [
			'Caller 1 has no name.',
			'Caller 2 has the key of another caller.',
			'Entry 2 has the key of another caller.',
			'Name 1 of Revoked Callers is not in the list. Write it as it stands there, without its key.',
		],
	});
});

test('a short key lets nobody in, but one in a saved list goes on working, and its items say so', async () => {
	const endpoint = open();
	const saved = { keys: 'ann:1234', caller1Name: 'bob', caller1Key: B.slice(1) };
	endpoint.credentials.llmChainEndpointApi = saved;
	const statusOf = async (key) => (await post(endpoint, 'messages', {}, { key })).status;

	assert.deepEqual([await statusOf(saved.caller1Key), await statusOf('1234')], [401, 200]);
	assert.deepEqual((await endpoint.item()).warnings, [
		`Callers' Keys: Caller 1 has a key that is easy to guess, so it is not accepted. Use 16 characters or more.`,
		`Callers' Keys: Entry 1 has a key that is easy to guess. Use 16 characters or more.`,
	]);
});

test('a key that was typed in the place of a name reaches no item', async () => {
	const endpoint = open();
	const saved = { keys: `ann:${A} bob:${B} ${C}:cy`, revoked: `bob:${B}` };
	endpoint.credentials.llmChainEndpointApi = saved;
	await post(endpoint, 'messages', {}, { key: A });
	const { warnings } = await endpoint.item();
	assert.equal(warnings.length, 2);
	assert.doesNotMatch(warnings.join(), new RegExp(`${B}|${C}`));
});
