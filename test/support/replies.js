const { parseJson } = require('../../dist/nodes/shared/engine/json');
const { openAccount } = require('../../dist/nodes/shared/providers/account');
const { readReply } = require('../../dist/nodes/shared/providers/readReply');

const WIRES = ['anthropic', 'openai', 'responses', 'gemini'];

/** Reads a reply as a row on that wire would. */
function read(wireName, body, { status = 200, headers = {}, toolsOffered = false } = {}) {
	const isResponses = wireName === 'responses';
	const account = openAccount(isResponses ? 'openai' : wireName, { apiKey: 'key' });
	const wire = account.protocol.wire(isResponses ? 'responses' : 'chat');
	const text = typeof body === 'string' ? body : JSON.stringify(body);
	const received = { status, headers, text, json: parseJson(text) };
	return readReply(received, { wire, account, toolsOffered, origin: 'row' });
}

module.exports = { WIRES, read };
