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
	'a header that we do not know': (id) => ({
		rows: ['openai3'],
		keys: { openai3: { headerName: 'X-Workspace', headerValue: id } },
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

		test("gives a plain answer to no caller with a context, and a drill gets the caller's own", async () => {
			const ask = (more) => rig.ask(on({ ...CALLERS['a header']('ada'), ...more }));
			const drill = { options: { simulateFailure: 'openai3' } };
			await ask({ keys: {} });
			assert.equal((await ask(drill)).status, 'degraded');

			rig.playAll({ text: "Ada's answer" });
			await ask();
			assert.equal((await ask(drill)).output, "Ada's answer");
		});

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
