// A chat completion as the chunks of its stream.

const {
	KEEP_ALIVE_COMMENT,
	chunk,
	dataEvent,
	plain,
	splitArguments,
	thoughtFrames,
} = require('../events');
const { errors } = require('./errors');

function callFrames({ function: { name, arguments: json }, ...call }, index, delta) {
	const fragment = (fields) => delta({ tool_calls: [{ index, ...fields }] });
	return [
		plain(fragment({ ...call, function: { name, arguments: '' } })),
		...splitArguments(json).map((piece) => chunk(fragment({ function: { arguments: piece } }))),
	];
}

function streamChat(dialect, body, { chunks, thinking, thoughtCount }, { includeUsage }) {
	const {
		choices: [{ message, finish_reason }],
		usage,
		...head
	} = body;
	const event = (choices, fields) =>
		dataEvent({
			...head,
			object: 'chat.completion.chunk',
			choices,
			...(includeUsage && { usage: null }),
			...fields,
		});
	const delta = (fields) => event([{ index: 0, delta: fields, finish_reason: null }]);
	const textField = message.refusal ? 'refusal' : 'content';

	return {
		opening: '',
		frames: [
			...thoughtFrames(thinking, thoughtCount, (piece) =>
				delta({ role: 'assistant', reasoning_content: piece }),
			),
			plain(delta({ role: 'assistant', content: message.content === null ? null : '' })),
			...chunks.map((piece) => chunk(delta({ [textField]: piece }))),
			...(message.tool_calls ?? []).flatMap((call, index) => callFrames(call, index, delta)),
			// A server with no `stream_options` sends its usage unasked.
			plain(
				event([{ index: 0, delta: {}, finish_reason }], !dialect.hasStreamOptions && { usage }),
			),
			...(includeUsage ? [plain(event([], { usage }))] : []),
			plain('data: [DONE]\n\n'),
		],
		keepAlive: KEEP_ALIVE_COMMENT,
		overloaded: dataEvent(errors[529]().body),
	};
}

module.exports = { streamChat };
