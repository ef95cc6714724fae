const assert = require('node:assert/strict');
const { isDeepStrictEqual } = require('node:util');
const { waitFor } = require('../../../scripts/system/wait');
const { PATIENCE_MS } = require('./browser');

/** The editor redraws a while after each change. On giving up, this shows what it saw last. */
async function eventually(read, expected) {
	const isThere = async () => isDeepStrictEqual(await read(), expected);
	await waitFor('the editor', isThere, { timeoutMs: PATIENCE_MS }).catch(async () =>
		assert.deepEqual(await read(), expected),
	);
}

module.exports = { eventually };
