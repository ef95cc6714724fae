const { test } = require('node:test');
const { createChain } = require('../..');
const { useRig } = require('../support/rig');
const { assertAsReleased, stableItem } = require('./record');

const rig = useRig();

const ROWS = {
	messages: { provider: 'anthropic' },
	chat: { provider: 'openai' },
	responses: { provider: 'openai', api: 'responses' },
	compatible: { provider: 'openai2' },
	gemini: { provider: 'gemini' },
};
const SCHEMA = {
	type: 'object',
	properties: { score: { type: 'integer', minimum: 0 } },
	required: ['score'],
};
const file = (mimeType, text) => ({
	mimeType,
	data: Buffer.from(text, 'latin1').toString('base64'),
});
const FILES = {
	picture: file('image/png', '\x89PNG\r\n\x1a\n\0\0\0\rIHDR'),
	paper: file('application/pdf', '%PDF-1.4\n'),
};
const TURNS = ['system', 'user', 'assistant', 'user'].map((role, n) => ({ role, content: `${n}` }));

const CASES = {
	plain: {},
	tuned: {
		options: { systemPrompt: 'Be brief.', maxTokens: 50, temperature: 0.5 },
		row: { inputPrice: 1, outputPrice: 2, extraBody: '{"top_p":0.9}' },
	},
	json: { validation: { requireJson: true } },
	schema: { validation: { jsonSchema: JSON.stringify(SCHEMA) } },
	repair: { validation: { requiredKeywords: 'pear' }, play: [{ text: 'fig' }, { text: 'pear' }] },
	files: {
		options: { binaryProperties: 'picture, paper' },
		host: { items: [{ json: {}, binary: FILES }] },
	},
	turns: { inputMode: 'request', host: { items: [{ json: { body: { messages: TURNS } } }] } },
	down: { play: [{ status: 500, body: {} }] },
};

const OUR_HEADERS = /^(accept|content-type|authorization|x-api-key|x-goog-api-key|anthropic-.*)$/;

const sentTo = (provider) =>
	rig.practice[provider].calls.map(({ path, headers, body }) => ({
		path,
		headers: Object.fromEntries(Object.entries(headers).filter(([name]) => OUR_HEADERS.test(name))),
		body,
	}));

for (const [api, { provider, ...rowOptions }] of Object.entries(ROWS)) {
	test(`version 1 sends the released requests, and gives the released items: ${api}`, async () => {
		const seen = {};
		for (const [name, { row, play = [], options, ...settings }] of Object.entries(CASES)) {
			rig.practice.reset();
			rig.practice[provider].play(...play);
			const item = await rig.ask({
				...settings,
				rows: [{ provider, model: 'model', ...rowOptions, ...row }],
				options: { chainName: `${api} ${name}`, ...options },
				host: { ...settings.host, node: { typeVersion: 1 } },
			});
			seen[name] = { sent: sentTo(provider), item: stableItem(item) };
		}
		assertAsReleased(`requests-${api}.json`, seen);
	});
}

test('the library, given no version, sends and returns what the release did', async () => {
	const providers = ['anthropic', 'openai'].map((provider) => {
		const { apiKey, baseUrl } = rig.practice[provider];
		return { provider, model: 'model', apiKey, baseUrl };
	});
	rig.practice.anthropic.play({ status: 500, body: {} });
	const item = await createChain({ providers }).run({ prompt: 'Hello' }, { cacheScope: 'tenant' });
	const sent = [...sentTo('anthropic'), ...sentTo('openai')];
	assertAsReleased('requests-library.json', { sent, item: stableItem(item) });
});
