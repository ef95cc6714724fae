// The node, wired to practice providers. Each test gets healthy providers and a chain of its own.

const assert = require('node:assert/strict');
const { randomUUID } = require('node:crypto');
const { after, before, beforeEach } = require('node:test');
const { PROVIDER_CREDENTIALS } = require('../../dist/nodes/shared/n8n/credentials');
const { startPractice } = require('../../scripts/practice');
const { runNode } = require('./host');
const { providersOf } = require('./rows');

class Rig {
	/** `rows` are provider names or `{ provider, model, ...options }`; `keys` change credentials. */
	run({ rows = ['anthropic', 'openai', 'gemini'], options, keys, host, ...parameters } = {}) {
		return runNode({
			workflowId: this.chain,
			credentials: this.credentials(keys),
			parameters: {
				prompt: 'A question.',
				openAiKeys: 4,
				providers: providersOf(rows, this.model),
				options: { retryBackoffMs: '', ...options },
				...parameters,
			},
			...host,
		});
	}

	/** The one item that comes out, by whichever output. */
	async ask(settings) {
		const { outputs, error } = await this.run(settings);
		assert.ifError(error);
		const items = outputs.flat();
		assert.equal(items.length, 1);
		return items[0].json;
	}

	/** As a webhook would hand it on. */
	request(body, settings) {
		return this.ask({ inputMode: 'request', host: { items: [{ json: { body } }] }, ...settings });
	}

	/** A key of `null` leaves that credential unselected; a promise is what loading it waits for. */
	credentials({ postgres, slack, ...keys } = {}) {
		const providers = Object.entries(PROVIDER_CREDENTIALS)
			.filter(([name]) => keys[name] !== null)
			.map(([name, { type }]) => {
				const { apiKey, baseUrl } = this.practice[name];
				return [type, keys[name]?.then ? keys[name] : { apiKey, baseUrl, ...keys[name] }];
			});
		const { accessToken, baseUrl } = this.practice.slack;
		return {
			...Object.fromEntries(providers),
			...(slack !== null && { llmChainSlackApi: { accessToken, baseUrl, ...slack } }),
			...(postgres && { postgres }),
		};
	}

	playAll(...steps) {
		for (const name of Object.keys(PROVIDER_CREDENTIALS)) this.practice[name].play(...steps);
	}

	get callCount() {
		return Object.keys(PROVIDER_CREDENTIALS).reduce(
			(sum, name) => sum + this.practice[name].calls.length,
			0,
		);
	}
}

function useRig() {
	const rig = new Rig();
	before(async () => (rig.practice = await startPractice()));
	after(() => rig.practice.close());
	beforeEach(() => {
		rig.practice.reset();
		rig.chain = randomUUID();
		// What a model has refused is remembered for the whole process.
		rig.model = `model-${rig.chain.slice(0, 8)}`;
	});
	return rig;
}

/** The attempts in brief: ['anthropic auth_failed', 'openai ok']. */
const story = ({ attempts }) => attempts.map((one) => `${one.provider} ${one.fail_reason ?? 'ok'}`);

const times = (count, work) =>
	Promise.all(Array.from({ length: count }, (_, index) => work(index)));

async function inTurn(count, work) {
	const results = [];
	while (results.length < count) results.push(await work(results.length));
	return results;
}

module.exports = { inTurn, story, times, useRig };
