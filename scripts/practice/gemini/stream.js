// A response as Gemini streams it: each event is an ordinary response with only the new parts.

const { KEEP_ALIVE_COMMENT, chunk, plain, thoughtFrames } = require('../events');
const { errors } = require('./errors');

const crlfEvent = (payload) => `data: ${JSON.stringify(payload)}\r\n\r\n`;

function stream(body, { chunks, thinking, thoughtCount }) {
	const [{ content, finishReason }] = body.candidates;
	const { promptTokenCount } = body.usageMetadata;
	const event = (
		parts,
		ending,
		usageMetadata = { promptTokenCount, totalTokenCount: promptTokenCount },
	) =>
		crlfEvent({
			...body,
			candidates: [{ content: { role: 'model', parts }, ...ending, index: 0 }],
			usageMetadata,
		});

	const parts = content.parts ?? [];
	const textPart = parts.find((part) => part.text && !part.thought);
	const thoughtSignature = textPart?.thoughtSignature;
	// The signature of a text comes last, on a part with no text of its own.
	const lastParts = thoughtSignature && [{ text: '', thoughtSignature }];
	return {
		opening: '',
		frames: [
			...thoughtFrames(thinking, thoughtCount, (text) => event([{ text, thought: true }])),
			...(textPart ? chunks : []).map((text) => chunk(event([{ text }]))),
			...parts.filter((part) => part.functionCall).map((part) => chunk(event([part]))),
			plain(event(lastParts, { finishReason }, body.usageMetadata)),
		],
		keepAlive: KEEP_ALIVE_COMMENT,
		overloaded: crlfEvent(errors[529]().body),
	};
}

module.exports = { stream };
