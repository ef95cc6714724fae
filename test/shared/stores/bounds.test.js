const assert = require('node:assert/strict');
const { test } = require('node:test');
const { resultOf } = require('../../../dist/nodes/shared/engine/result');
const { MemoryStore } = require('../../../dist/nodes/shared/stores/memory');

function save(store, prompt_hash, output) {
	return store.append({
		policy: { chainName: 'chain' },
		result: resultOf('success', { output, prompt_hash }),
		attempts: [],
		firstChoice: [],
		answeredBy: { key: 'key', provider: 'row', model: 'm' },
		cacheForMs: 1000,
	});
}

test('the memory store forgets its oldest answers to stay within its bound', async () => {
	const store = new MemoryStore(() => 0);
	for (let index = 0; index < 30; index++)
		await save(store, `hash ${index}`, 'x'.repeat(1024 * 1024));
	const isKept = async (promptHash) =>
		(await store.read('chain', { answer: { promptHash, maxAgeMs: 1, sources: [''] } })).answer !==
		undefined;
	assert.deepEqual([await isKept('hash 0'), await isKept('hash 29')], [false, true]);
});

test('the memory store says up to when it has dropped requests', async () => {
	let now = 0;
	const store = new MemoryStore(() => now);
	for (; now < 50_001; now++) await save(store, null, '');
	assert.equal((await store.stats('chain', { lengthMs: 60_000 })).droppedUpTo, 0);
});
