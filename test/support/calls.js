// Calls to one row, and what its provider received.

const assert = require('node:assert/strict');
const { nodeHttp } = require('../../dist/nodes/shared/library/nodeHttp');
const { readProviderConfig } = require('../../dist/nodes/shared/models/http/config');
const { httpModel } = require('../../dist/nodes/shared/models/http/httpModel');

/** A row for each protocol. */
const PROTOCOL_ROWS = {
	Messages: { provider: 'anthropic' },
	'Chat Completions': { provider: 'openai' },
	Responses: { provider: 'openai', api: 'responses' },
	Gemini: { provider: 'gemini' },
};

const turn = (role, ...parts) => ({
	role,
	parts: parts.map((part) => (typeof part === 'string' ? { type: 'text', text: part } : part)),
});

/** What happens during a call of a model, with its final event last. */
async function eventsOfCall(model, prompt, options) {
	const events = [];
	const onEvent = (event) => events.push(event);
	const final = await model.call(
		{ system: '', messages: [turn('user', 'A question.')], tools: [], ...prompt },
		{ signal: AbortSignal.timeout(60_000), omit: [], onEvent, ...options },
	);
	return [...events, final];
}

/**
 * Calls the model directly, for prompts that only some surfaces can make. Resolves to the final
 * event, with the text that was `shown` and the `body` that was sent.
 */
async function callRow(rig, { provider, quirks, ...row }, prompt, options) {
	const practice = rig.practice[provider];
	const config = readProviderConfig(provider, practice);
	const target = { name: provider, model: rig.model, api: 'chat', extraBody: {}, ...row };
	const model = httpModel(target, { ...config, ...(quirks && { quirks }) }, nodeHttp);
	const events = await eventsOfCall(model, prompt, options);
	const shown = events.map(({ text = '' }) => text).join('');
	return { ...events.at(-1), shown, body: practice.calls.at(-1).body };
}

/** What the practice provider, which refuses what the real one does, received and accepted. */
async function acceptedBody(rig, row, settings) {
	const item = await rig.ask({ rows: [row], ...settings });
	assert.equal(item.attempts.length, 1, item.attempts[0]?.message);
	assert.equal(item.attempts[0].http_status, 200, item.attempts[0].message);
	return rig.practice[row.provider ?? row].calls.at(-1).body;
}

const objection = (message, status = 400, more = {}) => ({
	status,
	body: { error: { message, ...more } },
});

module.exports = { PROTOCOL_ROWS, acceptedBody, callRow, eventsOfCall, objection, turn };
