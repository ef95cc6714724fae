// A message as the events of Anthropic's stream.

const { chunk, namedEvent, plain, splitArguments, thoughtFrames } = require('../events');
const { errors } = require('./errors');

/** For each kind of block: what is blank when it starts, and the deltas that fill it. */
const BLOCKS = {
	text: {
		blank: { text: '' },
		deltas: (block, delta, { chunks }) =>
			chunks.map((text) => chunk(delta({ type: 'text_delta', text }))),
	},
	thinking: {
		blank: { thinking: '', signature: '' },
		deltas: ({ thinking, signature }, delta, { thoughtCount }) => [
			...thoughtFrames(thinking, thoughtCount, (piece) =>
				delta({ type: 'thinking_delta', thinking: piece }),
			),
			plain(delta({ type: 'signature_delta', signature })),
		],
	},
	tool_use: {
		blank: { input: {} },
		deltas: ({ input }, delta) =>
			splitArguments(JSON.stringify(input)).map((partial_json) =>
				chunk(delta({ type: 'input_json_delta', partial_json })),
			),
	},
};

BLOCKS.server_tool_use = BLOCKS.tool_use;

function blockFrames(block, index, answer) {
	const { blank, deltas } = BLOCKS[block.type];
	return [
		plain(namedEvent('content_block_start', { index, content_block: { ...block, ...blank } })),
		...deltas(block, (delta) => namedEvent('content_block_delta', { index, delta }), answer),
		plain(namedEvent('content_block_stop', { index })),
	];
}

function stream(body, answer) {
	const { content, stop_reason, stop_sequence, usage } = body;
	const message = {
		...body,
		content: [],
		stop_reason: null,
		usage: { ...usage, output_tokens: 1 },
	};
	const ending = {
		delta: { stop_reason, stop_sequence },
		usage: { output_tokens: usage.output_tokens },
	};
	return {
		opening: namedEvent('message_start', { message }) + namedEvent('ping'),
		frames: [
			...content.flatMap((block, index) => blockFrames(block, index, answer)),
			plain(namedEvent('message_delta', ending)),
			plain(namedEvent('message_stop')),
		],
		keepAlive: namedEvent('ping'),
		overloaded: namedEvent('error', errors[529]().body),
	};
}

module.exports = { stream };
