const { parseJson } = require('../../dist/nodes/shared/base/json');
const { readProviderConfig } = require('../../dist/nodes/shared/models/http/config');
const { readReply } = require('../../dist/nodes/shared/models/readReply');

const WIRES = ['anthropic', 'openai', 'responses', 'gemini'];

/** Reads a reply as a row on that wire would. */
function read(wireName, body, options = {}) {
	const { status = 200, headers = {}, toolsOffered = false, asked } = options;
	const { apiKey = 'key', baseUrl } = options;
	const isResponses = wireName === 'responses';
	const config = readProviderConfig(isResponses ? 'openai' : wireName, { apiKey, baseUrl });
	const format = config.protocol.format(isResponses ? 'responses' : 'chat');
	const text = typeof body === 'string' ? body : JSON.stringify(body);
	const received = { status, headers, text, json: parseJson(text), asked };
	return readReply(received, { format, config, toolsOffered, origin: 'row' });
}

module.exports = { WIRES, read };
