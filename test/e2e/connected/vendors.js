// Ollama and Bedrock as practice providers, for n8n's own nodes to call. They check little.

const { createServer } = require('node:http');
const { crc32 } = require('node:zlib');
const { USAGE } = require('../../../scripts/practice/answers');
const { PracticeProvider } = require('../../../scripts/practice/provider');
const { Traffic } = require('../../../scripts/practice/traffic');
const { readRequest } = require('../../../scripts/practice/wire');
const { listen } = require('../../../scripts/system/ports');

const plain = (data) => ({ type: 'plain', data });
const chunk = (data) => ({ type: 'chunk', data });
const line = (value) => `${JSON.stringify(value)}\n`;

const ollamaError = (status, error) => () => ({ status, body: { error } });

const ollama = {
	errors: {
		500: ollamaError(500, 'llama runner process has terminated: exit status 2'),
		401: ollamaError(401, 'unauthorized'),
		429: ollamaError(429, 'too many requests'),
		'too-long': ollamaError(400, 'the input length exceeds the context length'),
	},
	route: /^POST \/api\/chat$/,
	read: ({ body }) => ({
		model: body.model,
		stream: body.stream,
		tools: (body.tools ?? []).map((tool) => ({ name: tool.function.name })),
		toolChoice: 'auto',
		toolResults: body.messages.filter(({ role }) => role === 'tool').map(({ content }) => content),
	}),
	write: ({ finish }, { model }) => ({
		model,
		message: { role: 'assistant', content: '' },
		done: true,
		done_reason: finish,
		prompt_eval_count: USAGE.inputTokens,
		eval_count: USAGE.outputTokens,
	}),
	stream(last, { chunks, toolCalls }) {
		const piece = (message) =>
			line({ model: last.model, message: { ...last.message, ...message }, done: false });
		const calls = toolCalls.map(({ name, input }) => ({ function: { name, arguments: input } }));
		return {
			contentType: 'application/x-ndjson',
			opening: '',
			overloaded: line({ error: 'an error was encountered while running the model' }),
			frames: [
				...chunks.map((content) => chunk(piece({ content }))),
				...calls.map((call) => plain(piece({ tool_calls: [call] }))),
				plain(line(last)),
			],
		};
	},
};

function uint(bytes, value) {
	const buffer = Buffer.alloc(bytes);
	buffer.writeUIntBE(value, 0, bytes);
	return buffer;
}

const withChecksum = (...parts) => Buffer.concat([...parts, uint(4, crc32(Buffer.concat(parts)))]);

/** One message of AWS's binary event stream. */
function awsEvent(name, value, kind = 'event') {
	const STRING = 7;
	const headers = Buffer.concat(
		Object.entries({ ':message-type': kind, [`:${kind}-type`]: name }).flatMap(([key, text]) => [
			...[uint(1, key.length), Buffer.from(key)],
			...[uint(1, STRING), uint(2, text.length), Buffer.from(text)],
		]),
	);
	const payload = Buffer.from(JSON.stringify(value));
	const prelude = withChecksum(
		uint(4, headers.length + payload.length + 16),
		uint(4, headers.length),
	);
	return withChecksum(prelude, headers, payload);
}

const awsError =
	(status, type, message) =>
	({ retryAfterSeconds }) => ({
		status,
		headers: {
			'x-amzn-errortype': type,
			...(retryAfterSeconds && { 'retry-after': retryAfterSeconds }),
		},
		body: { message },
	});

const STOP_REASONS = { stop: 'end_turn', length: 'max_tokens', refusal: 'guardrail_intervened' };

const bedrock = {
	errors: {
		500: awsError(500, 'InternalServerException', 'The server encountered an internal error.'),
		401: awsError(403, 'UnrecognizedClientException', 'The security token is invalid.'),
		429: awsError(429, 'ThrottlingException', 'Too many requests, please wait.'),
		'too-long': awsError(400, 'ValidationException', 'Input is too long for requested model.'),
	},
	route: /^POST \/model\/[^/]+\/converse(-stream)?$/,
	read: ({ path, body }) => ({
		stream: path.endsWith('-stream'),
		tools: (body.toolConfig?.tools ?? []).map(({ toolSpec }) => ({ name: toolSpec.name })),
		toolChoice: 'auto',
		toolResults: body.messages
			.flatMap(({ content }) => content)
			.flatMap(({ toolResult }) => toolResult?.content[0].text ?? []),
	}),
	write: ({ text, toolCalls, finish }) => ({
		output: { message: { role: 'assistant', content: [{ text }] } },
		stopReason: toolCalls.length > 0 ? 'tool_use' : STOP_REASONS[finish],
		usage: { ...USAGE, totalTokens: USAGE.inputTokens + USAGE.outputTokens },
	}),
	stream({ stopReason, usage }, { chunks, toolCalls }) {
		const delta = (contentBlockIndex, delta) =>
			awsEvent('contentBlockDelta', { contentBlockIndex, delta });
		const callEvents = ({ name, input }, index) => [
			awsEvent('contentBlockStart', {
				contentBlockIndex: index + 1,
				start: { toolUse: { toolUseId: `tooluse_${index}`, name } },
			}),
			delta(index + 1, { toolUse: { input: JSON.stringify(input) } }),
		];
		return {
			contentType: 'application/vnd.amazon.eventstream',
			opening: awsEvent('messageStart', { role: 'assistant' }),
			overloaded: awsEvent('serviceUnavailableException', { message: 'Overloaded.' }, 'exception'),
			frames: [
				...chunks.map((text) => chunk(delta(0, { text }))),
				...toolCalls.flatMap(callEvents).map(plain),
				plain(awsEvent('messageStop', { stopReason })),
				plain(awsEvent('metadata', { usage, metrics: { latencyMs: 1 } })),
			],
		};
	},
};

/** Resolves to `{ ollama, bedrock, close }`. */
async function startMoreVendors() {
	const server = createServer();
	const url = await listen(server);
	const providers = {};
	for (const [name, { errors, ...protocol }] of Object.entries({ ollama, bedrock })) {
		const vendor = { errors, protocols: [protocol], basePath: '', authorize() {} };
		providers[name] = new PracticeProvider({ name, vendor, url, traffic: new Traffic() });
	}
	server.on('request', async (incoming, response) => {
		const request = await readRequest(incoming);
		await providers[request.path.split('/')[1]].handle(request, response);
	});
	return { ...providers, close: () => server.close().closeAllConnections() };
}

module.exports = { startMoreVendors };
