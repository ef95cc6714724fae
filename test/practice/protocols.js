// The least that a client must know of each protocol, to ask for a stream and to read it.

const { createParser } = require('eventsource-parser');

const bearer = ({ apiKey }) => ({ authorization: `Bearer ${apiKey}` });
const question = (content) => [{ role: 'user', content }];

const PROTOCOLS = {
	messages: {
		service: 'anthropic',
		path: () => '/v1/messages',
		headers: ({ apiKey }) => ({ 'x-api-key': apiKey, 'anthropic-version': '2023-06-01' }),
		body: (prompt, stream) => ({ model: 'any', max_tokens: 9, messages: question(prompt), stream }),
		textOf: (event) => event.delta?.text,
		thoughtOf: (event) => event.delta?.thinking,
		isEnding: (event) => event.type === 'message_stop',
	},
	chat: {
		service: 'openai',
		path: () => '/chat/completions',
		headers: bearer,
		body: (prompt, stream) => ({ model: 'any', messages: question(prompt), stream }),
		textOf: (event) => event.choices?.[0]?.delta.content,
		thoughtOf: (event) => event.choices?.[0]?.delta.reasoning_content,
		isEnding: (event) => Boolean(event.choices?.[0]?.finish_reason),
	},
	responses: {
		service: 'openai',
		path: () => '/responses',
		headers: bearer,
		body: (prompt, stream) => ({ model: 'any', input: prompt, stream }),
		textOf: ({ type, delta }) => type === 'response.output_text.delta' && delta,
		thoughtOf: ({ type, delta }) => type === 'response.reasoning_summary_text.delta' && delta,
		isEnding: ({ type }) => type === 'response.completed',
	},
	gemini: {
		service: 'gemini',
		path: (stream) =>
			`/v1beta/models/any:${stream ? 'streamGenerateContent?alt=sse' : 'generateContent'}`,
		headers: ({ apiKey }) => ({ 'x-goog-api-key': apiKey }),
		body: (text) => ({ contents: [{ role: 'user', parts: [{ text }] }] }),
		textOf: (event) => partsOf(event).find((part) => !part.thought)?.text,
		thoughtOf: (event) => partsOf(event).find((part) => part.thought)?.text,
		isEnding: (event) => Boolean(event.candidates?.[0].finishReason),
	},
};

const partsOf = (event) => event.candidates?.[0].content.parts ?? [];

function ask(practice, protocol, { stream = true, prompt = 'Hello', service, fields } = {}) {
	const provider = practice[service ?? protocol.service];
	return fetch(provider.baseUrl + protocol.path(stream), {
		method: 'POST',
		headers: protocol.headers(provider),
		body: JSON.stringify({ ...protocol.body(prompt, stream), ...fields }),
	});
}

/** Reads until the stream ends or breaks, or hangs up once `isEnough` says so. */
async function readStream(response, isEnough = () => false) {
	const seen = { events: [], keepAlives: 0, isBroken: false };
	const parser = createParser({
		onComment: () => seen.keepAlives++,
		onEvent({ event, data }) {
			if (['ping', 'keepalive'].includes(event)) seen.keepAlives++;
			else if (data !== '[DONE]') seen.events.push(JSON.parse(data));
		},
	});
	try {
		for await (const text of response.body.pipeThrough(new TextDecoderStream())) {
			parser.feed(text);
			if (isEnough(seen)) break;
		}
	} catch (error) {
		if (error.message !== 'terminated') throw error;
		seen.isBroken = true;
	}
	return seen;
}

module.exports = { PROTOCOLS, ask, partsOf, readStream };
