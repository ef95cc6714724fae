// Other people's clients, with no setting but the endpoint's address and a key. Each is a function
// that resolves to `{ ask, useTool }`. Both resolve to the text that the client ends up with.

const { Anthropic } = require('@anthropic-ai/sdk');
const OpenAI = require('openai');

const QUESTION = { role: 'user', content: 'Hello?' };
const CITY = {
	type: 'object',
	properties: { city: { type: 'string' } },
	required: ['city'],
	additionalProperties: false,
};
const WEATHER = { name: 'weather', description: 'The weather in a city' };
const weather = ({ city }) => `Sun in ${city}`;

async function chatCompletions({ baseUrl: baseURL }, apiKey, stream) {
	const { completions } = new OpenAI({ baseURL, apiKey }).chat;
	const request = { model: 'chain', messages: [QUESTION] };
	const tool = { ...WEATHER, function: weather, parse: JSON.parse, parameters: CITY };
	const tools = [{ type: 'function', function: tool }];
	return {
		ask: async () =>
			stream
				? completions.stream(request).finalContent()
				: (await completions.create(request)).choices[0].message.content,
		useTool: () => completions.runTools({ ...request, stream, tools }).finalContent(),
	};
}

async function responses({ baseUrl: baseURL }, apiKey, stream) {
	const client = new OpenAI({ baseURL, apiKey }).responses;
	function send(request) {
		const body = { model: 'chain', ...request };
		return stream ? client.stream(body).finalResponse() : client.create(body);
	}
	return {
		ask: async () => (await send({ input: QUESTION.content })).output_text,
		async useTool() {
			const tools = [{ type: 'function', ...WEATHER, parameters: CITY }];
			const { output } = await send({ input: [QUESTION], tools });
			const results = output
				.filter(({ type }) => type === 'function_call')
				.map((call) => ({
					type: 'function_call_output',
					call_id: call.call_id,
					output: weather(JSON.parse(call.arguments)),
				}));
			return (await send({ input: [QUESTION, ...output, ...results], tools })).output_text;
		},
	};
}

async function messages({ rootUrl: baseURL }, apiKey, stream) {
	const client = new Anthropic({ baseURL, apiKey }).messages;
	function send(request) {
		const body = { model: 'chain', max_tokens: 4096, ...request };
		return stream ? client.stream(body).finalMessage() : client.create(body);
	}
	return {
		ask: async () => (await send({ messages: [QUESTION] })).content[0].text,
		async useTool() {
			const tools = [{ ...WEATHER, input_schema: CITY }];
			const { role, content } = await send({ messages: [QUESTION], tools });
			const results = content
				.filter(({ type }) => type === 'tool_use')
				.map(({ id, input }) => ({
					type: 'tool_result',
					tool_use_id: id,
					content: weather(input),
				}));
			const messages = [QUESTION, { role, content }, { role: 'user', content: results }];
			return (await send({ messages, tools })).content[0].text;
		},
	};
}

const aiSdk = (name, factory) =>
	async function ({ baseUrl: baseURL }, apiKey, stream) {
		const ai = await import('ai');
		const model = (await import(`@ai-sdk/${name}`))[factory]({ baseURL, apiKey })('chain');
		globalThis.AI_SDK_LOG_WARNINGS = false;

		async function send(request) {
			if (!stream) return ai.generateText({ model, ...request });
			const result = ai.streamText({ model, ...request, onError() {} });
			// This is how the SDK reports any failure of a stream.
			for await (const part of result.fullStream) if (part.type === 'error') throw part.error;
			return { text: await result.text, response: await result.response };
		}
		const tool = ai.tool({ ...WEATHER, inputSchema: ai.jsonSchema(CITY), execute: weather });
		const loop = { tools: { weather: tool }, stopWhen: ai.stepCountIs(2) };
		return {
			ask: async () => (await send({ messages: [QUESTION] })).text,
			useTool: async () => (await send({ messages: [QUESTION], ...loop })).text,
			async askTwice() {
				const { response } = await send({ messages: [QUESTION] });
				return (await send({ messages: [QUESTION, ...response.messages, QUESTION] })).text;
			},
		};
	};

const CLIENTS = {
	"OpenAI's Chat Completions": chatCompletions,
	"OpenAI's Responses": responses,
	"Anthropic's Messages": messages,
	'the AI SDK for OpenAI': aiSdk('openai', 'createOpenAI'),
	'the AI SDK for Anthropic': aiSdk('anthropic', 'createAnthropic'),
};

/** The least that each route takes. */
const BODIES = {
	'chat/completions': { model: 'chain', messages: [QUESTION] },
	responses: { model: 'chain', input: QUESTION.content },
	messages: { model: 'chain', max_tokens: 4096, messages: [QUESTION] },
};

/** Sends that, with `more`, and with the key where the route's own clients put it. */
function post({ baseUrl, keys }, path, more, { key = keys.ann, signal } = {}) {
	const headers = path.startsWith('messages')
		? { 'x-api-key': key, 'anthropic-version': '2023-06-01' }
		: { authorization: `Bearer ${key}` };
	const body = typeof more === 'string' ? more : JSON.stringify({ ...BODIES[path], ...more });
	return fetch(`${baseUrl}/${path}`, { method: 'POST', headers, body, signal });
}

const ROUTES = Object.keys(BODIES);

module.exports = { CITY, CLIENTS, QUESTION, ROUTES, WEATHER, post, weather };
