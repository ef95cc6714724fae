// Chat Completions.

const { USAGE } = require('../answers');
const { isBase64, isFilledList, isObject, isText } = require('../checks');
const { randomId } = require('../ids');
const { streamChat } = require('./chat-stream');
const {
	checkCall,
	checkLimit,
	isImageUrl,
	isPdf,
	readFormat,
	readFunction,
	readToolChoice,
	textOf,
} = require('./rules');
const { checkTuning } = require('./tuning');

const FIELDS = `model messages temperature top_p n stop seed stream user store metadata service_tier
	frequency_penalty presence_penalty reasoning_effort verbosity response_format tools tool_choice
	parallel_tool_calls`;
const FIELDS_BY_ROLE = {
	system: 'name',
	developer: 'name',
	user: 'name',
	assistant: 'name refusal tool_calls',
	tool: 'name tool_call_id',
};
const PART_IS_VALID = {
	text: (part) => isText(part.text),
	image_url: (part) => isImageUrl(part.image_url?.url),
	file: (part) => isPdf(part.file),
	input_audio: ({ input_audio: audio }) =>
		isBase64(audio?.data) && ['wav', 'mp3'].includes(audio.format),
};
const MODEL_WITHOUT_CHAT_TOOLS = 'gpt-6.2-sol';

function checkMessage(dialect, message, param, issued) {
	const { allowOnly, demand } = dialect;
	const { role, content, tool_calls: calls } = message ?? {};
	demand(FIELDS_BY_ROLE[role], `Invalid value for '${param}.role': '${role}'.`, { param });
	// Only a server that showed its reasoning takes it back.
	const reasoning = issued.has(message.reasoning_content) ? ' reasoning_content' : '';
	allowOnly(message, `role content ${FIELDS_BY_ROLE[role]}${reasoning}`, param);

	if (Array.isArray(content)) {
		content.forEach((part, index) => {
			const at = `${param}.content.${index}`;
			const isAllowed = part?.type === 'text' || role === 'user';
			demand(isAllowed && PART_IS_VALID[part?.type]?.(part), `Invalid '${at}'.`, { param: at });
			allowOnly(part, `type ${part.type} prompt_cache_breakpoint`, at);
		});
	} else {
		demand(typeof content === 'string' || calls, `Invalid '${param}.content'.`, { param });
	}

	if (calls === undefined) return;
	demand(isFilledList(calls), `Invalid '${param}.tool_calls': empty array.`, { param });
	calls.forEach((call, index) => {
		const at = `${param}.tool_calls.${index}`;
		allowOnly(call, 'id type function', at);
		demand(call.type === 'function', `Missing required parameter: '${at}.type'.`, { param: at });
		checkCall(dialect, call.id, call.function, at);
	});
}

function checkToolResults({ demand }, messages) {
	let unanswered = new Set();
	const demandAllAnswered = () =>
		demand(
			unanswered.size === 0,
			"An assistant message with 'tool_calls' must be followed by tool messages responding to " +
				`each 'tool_call_id'. These did not have one: ${[...unanswered].join(', ')}`,
		);

	for (const message of messages) {
		if (message.role === 'tool') {
			demand(
				unanswered.delete(message.tool_call_id),
				"Messages with role 'tool' must be a response to a preceding message with 'tool_calls'.",
			);
		} else {
			demandAllAnswered();
			unanswered = new Set(message.tool_calls?.map(({ id }) => id));
		}
	}
	demandAllAnswered();
}

function checkOrder({ demand }, messages) {
	demand(
		!messages.some(({ role }, at) => role === 'user' && messages[at - 1]?.role === 'tool'),
		"Unexpected role 'user' after role 'tool'",
		{ code: 'invalid_request_message_order' },
	);
}

function readTools(dialect, { model, tools = [] }) {
	dialect.demand(
		tools.length === 0 || model !== MODEL_WITHOUT_CHAT_TOOLS,
		`Function tools with reasoning_effort are not supported for ${model} in ` +
			'/v1/chat/completions. Please use /v1/responses instead.',
		{ param: 'reasoning_effort' },
	);
	return tools.map((tool, index) => {
		const param = `tools.${index}`;
		dialect.allowOnly(tool, 'type function', param);
		dialect.demand(tool.type === 'function' && isObject(tool.function), `Invalid '${param}'.`);
		return readFunction(dialect, tool.function, `${param}.function`);
	});
}

function read(dialect, body, issued) {
	const { model, messages, response_format: format } = body;
	const stream = body.stream === true;
	const streamOptions = stream && dialect.hasStreamOptions ? ' stream_options' : '';
	dialect.allowOnly(body, `${FIELDS} ${dialect.limitField}${streamOptions}`);
	dialect.allowOnly(
		body.stream_options ?? {},
		'include_usage include_obfuscation',
		'stream_options',
	);
	dialect.demand(isText(model), 'You must provide a model parameter.');
	dialect.demand(isFilledList(messages), "Invalid 'messages': empty array.", { param: 'messages' });
	dialect.demand([body.stop].flat().length <= 4, "Invalid 'stop': array too long.", {
		param: 'stop',
	});
	messages.forEach((message, index) => checkMessage(dialect, message, `messages.${index}`, issued));
	checkToolResults(dialect, messages);
	checkTuning(dialect, body);
	if (dialect.checksOrder) checkOrder(dialect, messages);
	checkLimit(dialect, body, dialect.limitField);

	const loop = messages.slice(messages.findLastIndex(({ role }) => role === 'user') + 1);
	return {
		model,
		stream,
		includeUsage: body.stream_options?.include_usage === true,
		...readFormat(
			dialect,
			{ type: format?.type, ...format?.json_schema },
			messages,
			'response_format',
		),
		tools: readTools(dialect, body),
		toolChoice: readToolChoice(dialect, body, body.tool_choice?.function?.name),
		toolResults: loop.filter(({ role }) => role === 'tool').map(({ content }) => textOf(content)),
	};
}

function writeChoice({ callIds }, { text, toolCalls, finish, thinking }, issued) {
	if (thinking) issued.set(thinking, true);
	const reasoning = thinking && { reasoning_content: thinking };
	const choice = (finish_reason, fields) => ({
		index: 0,
		message: { role: 'assistant', content: null, refusal: null, ...reasoning, ...fields },
		finish_reason,
	});
	if (finish === 'refusal') return choice('stop', { refusal: text });
	if (toolCalls.length === 0) return choice(finish, { content: text });
	return choice('tool_calls', {
		content: text || null,
		tool_calls: toolCalls.map(({ name, input = {} }) => ({
			id: callIds.create(),
			type: 'function',
			function: { name, arguments: JSON.stringify(input) },
		})),
	});
}

const chatProtocol = (dialect) => ({
	route: /^POST \/v1\/chat\/completions$/,
	read: ({ body }, issued) => read(dialect, body, issued),
	stream: (body, answer, request) => streamChat(dialect, body, answer, request),
	write: (answer, { model }, issued) => ({
		id: `chatcmpl-${randomId(24)}`,
		object: 'chat.completion',
		created: Math.floor(Date.now() / 1000),
		model,
		choices: [writeChoice(dialect, answer, issued)],
		usage: {
			prompt_tokens: USAGE.inputTokens,
			completion_tokens: USAGE.outputTokens,
			total_tokens: USAGE.inputTokens + USAGE.outputTokens,
		},
	}),
});

module.exports = { chatProtocol };
