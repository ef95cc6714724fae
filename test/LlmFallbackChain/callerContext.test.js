const assert = require('node:assert/strict');
const { describe, test } = require('node:test');
const { bothStores } = require('../support/database');
const { useRig } = require('../support/rig');

const rig = useRig();

const CALLERS = {
	'extra body': (id) => ({ rows: [{ provider: 'openai3', extraBody: { user: id } }] }),
	'a header': (id) => ({
		rows: ['openai3'],
		keys: { openai3: { headerName: 'X-Conversation-Id', headerValue: id } },
	}),
};

for (const [store, on] of bothStores()) {
	describe(`the cache on ${store}`, () => {
		for (const [place, as] of Object.entries(CALLERS)) {
			test(`keeps apart callers whose context is in ${place}`, async () => {
				const ask = (id, options) => rig.ask(on({ ...as(id), options }));
				rig.playAll({ text: "Ada's answer" });
				await ask('ada');
				rig.playAll('500');
				for (const options of [{}, { freshCacheSeconds: 60 }]) {
					assert.equal((await ask('ada', options)).output, "Ada's answer");
					assert.equal((await ask('bob', options)).status, 'degraded');
				}
			});
		}

		test('is fresh only for the same tuning, but stale for any', async () => {
			const ask = (row) =>
				rig.ask(
					on({ rows: [{ provider: 'openai3', ...row }], options: { freshCacheSeconds: 60 } }),
				);
			const tunings = [{}, { temperature: 0 }, { maxTokens: 9 }, { extraBody: { top_p: 0.5 } }];
			for (const cached of [false, true]) {
				for (const tuning of tunings) assert.equal((await ask(tuning)).cached, cached);
			}
			rig.playAll('500');
			assert.equal((await ask({ temperature: 1 })).status, 'stale');
		});
	});
}
