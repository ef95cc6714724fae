const { parseJson } = require('../../dist/nodes/shared/base/json');
const { readProviderConfig } = require('../../dist/nodes/shared/models/http/config');
const { readReply } = require('../../dist/nodes/shared/models/readReply');

const WIRES = ['anthropic', 'openai', 'responses', 'gemini'];

/** Reads a reply as a row on that wire would. `asked` is the text of the prompt. */
function read(wireName, body, options = {}) {
	const { status = 200, headers = {}, toolsOffered = false, asked = '', maxTokens } = options;
	const { apiKey = 'key', baseUrl } = options;
	const isResponses = wireName === 'responses';
	const config = readProviderConfig(isResponses ? 'openai' : wireName, { apiKey, baseUrl });
	const reader = config.protocol.client(isResponses ? 'responses' : 'chat');
	const text = typeof body === 'string' ? body : JSON.stringify(body);
	const received = { status, headers, text, json: parseJson(text) };
	const prompt = { system: asked, messages: [], tools: toolsOffered ? [{ name: 'find' }] : [] };
	const limit = maxTokens && { tokens: maxTokens };
	return readReply(received, { ...config, reader, prompt, limit, origin: 'row' });
}

module.exports = { WIRES, read };
