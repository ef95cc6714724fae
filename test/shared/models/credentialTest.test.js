const assert = require('node:assert/strict');
const { test } = require('node:test');
const { nodeHttp } = require('../../../dist/nodes/shared/library/nodeHttp');
const { readProviderConfig } = require('../../../dist/nodes/shared/models/http/config');
const { findCredentialProblem } = require('../../../dist/nodes/shared/models/http/credentialTest');
const { send } = require('../../../scripts/practice/wire');
const { useRig } = require('../../support/rig');
const { serve } = require('../../support/serve');

const rig = useRig();
const KEY = 'the-right-key-0123';

const problemWith = (provider, credential) =>
	findCredentialProblem(nodeHttp, readProviderConfig(provider, credential));

/** Resolves to the origin of a server that gives each request the reply that `answer` returns. */
const answering = (t, answer) =>
	serve(t, (request, response) => send(response, answer(request.resume())));

const page = (status) => ({ status, body: '<!doctype html><title>Gateway</title>' });
const error = (status) => ({ status, body: { error: { message: 'No.' } } });
const LIST = { status: 200, body: { data: [{ id: 'model' }] } };
const chatRoute = ({ headers }) => error(headers.authorization === `Bearer ${KEY}` ? 400 : 401);

for (const provider of ['anthropic', 'openai', 'gemini']) {
	test(`${provider}: the right key passes at no cost, and a wrong one names who refused it`, async () => {
		const { apiKey, baseUrl } = rig.practice[provider];
		assert.equal(await problemWith(provider, { apiKey, baseUrl }), undefined);
		const problem = await problemWith(provider, { apiKey: 'a-wrong-key-0123', baseUrl });
		assert.match(problem, /^127\.0\.0\.1:\d+ refused the API key/);
		assert.equal(rig.callCount, 0);
	});
}

for (const [status, advice] of [
	[401, /proxy, firewall or login/],
	[403, /proxy, firewall or login/],
	[502, /server behind it is down/],
	[200, /returned a web page/],
	[404, /neither a list of models nor a chat route/],
]) {
	test(`a web page with status ${status} blames neither the key nor a missing /v1`, async (t) => {
		const origin = await answering(t, () => page(status));
		for (const provider of ['anthropic', 'openai', 'gemini']) {
			const problem = await problemWith(provider, { apiKey: KEY, baseUrl: `${origin}/api` });
			assert.match(problem, advice);
			assert.doesNotMatch(problem, /key|v1|Anthropic|OpenAI|Gemini/);
		}
	});
}

test('the advice speaks of the credential, and never of a row or an option', async (t) => {
	for (const reply of [
		error(400),
		error(403),
		error(429),
		{ status: 200, body: { other: 'API' } },
	]) {
		const problem = await problemWith('openai2', {
			apiKey: KEY,
			baseUrl: await answering(t, () => reply),
		});
		assert.match(problem, /key/);
		assert.doesNotMatch(problem, /row|model|option|Concurrency/);
	}
});

test('/v1 is advised where the API is found under it', async (t) => {
	for (const status of [200, 404]) {
		const origin = await answering(t, ({ url }) =>
			url === '/api/v1/models' ? LIST : page(status),
		);
		assert.match(await problemWith('openai2', { baseUrl: `${origin}/api` }), /Add \/v1/);
	}
});

for (const [kind, list] of Object.entries({ 'a public list': LIST, 'no list': error(404) })) {
	test(`a server with ${kind} has the key checked on its chat route`, async (t) => {
		const baseUrl = await answering(t, (request) =>
			request.method === 'GET' ? list : chatRoute(request),
		);
		assert.equal(await problemWith('openai2', { apiKey: KEY, baseUrl }), undefined);
		assert.match(await problemWith('openai2', { apiKey: 'wrong', baseUrl }), /refused the API key/);
	});
}

test('a field that cannot be sent fails the test', async () => {
	const { apiKey, baseUrl } = rig.practice.openai;
	const withLogin = baseUrl.replace('//', '//ada:word@');
	assert.match(
		await problemWith('openai', { apiKey, baseUrl: withLogin }),
		/both a key and a user/,
	);
	assert.match(
		await problemWith('openai', { apiKey, baseUrl, headerValue: 'x' }),
		/no Extra Header Name/,
	);
});
