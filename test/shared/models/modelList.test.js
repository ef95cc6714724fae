const assert = require('node:assert/strict');
const { test } = require('node:test');
const { nodeHttp } = require('../../../dist/nodes/shared/library/nodeHttp');
const { readProviderConfig } = require('../../../dist/nodes/shared/models/http/config');
const { listModels } = require('../../../dist/nodes/shared/models/http/modelList');
const { useRig } = require('../../support/rig');

const rig = useRig();

test("OpenAI's list of models is followed to its last page", async () => {
	const config = readProviderConfig('openai', rig.practice.openai);
	const first = await listModels(nodeHttp, config);
	const second = await listModels(nodeHttp, config, first.next);

	const ids = [...first.models, ...second.models].map(({ id }) => id);
	assert.deepEqual([ids.length, new Set(ids).size, second.next], [123, 123, undefined]);
	assert.ok(second.models.some(({ id }) => id === 'gpt-6-luna'));
});
