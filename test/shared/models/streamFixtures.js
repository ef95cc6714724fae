const { Readable } = require('node:stream');
const PROTOCOLS = '../../../dist/nodes/shared/protocols';
const { readBody } = require('../../../dist/nodes/shared/models/http/readBody');

const clientOf = (folder) => require(`${PROTOCOLS}/${folder}/client`).client;

const WIRES = {
	anthropic: clientOf('anthropic'),
	openai: clientOf('completions'),
	responses: clientOf('responses'),
	gemini: clientOf('gemini'),
};

/** An object becomes an event, and a string goes as it is. */
const frame = (event) => (typeof event === 'string' ? event : `data: ${JSON.stringify(event)}\n\n`);

/** Reads a body to its end, keeping the deltas. */
async function drain(wireName, chunks, status = 200) {
	const body = chunks instanceof Readable ? chunks : Readable.from(chunks, { highWaterMark: 0 });
	const deltas = [];
	const onEvent = (event) => event.type !== 'usage' && deltas.push(event);
	const read = await readBody(
		{ status, headers: {}, body },
		WIRES[wireName].newAccumulator,
		onEvent,
	);
	return { ...read, deltas, shown: deltas.map(({ text = '' }) => text).join('') };
}

/** Sends each event in a network chunk of its own. */
const play = (wireName, events, status) =>
	drain(
		wireName,
		events.map((event) => Buffer.from(frame(event))),
		status,
	);

const DONE = 'data: [DONE]\n\n';
const chat = (delta, finish_reason = null) => ({ choices: [{ index: 0, delta, finish_reason }] });
const gemini = (parts, finishReason) => ({ candidates: [{ content: { parts }, finishReason }] });

const block = {
	start: (index, content_block) => ({ type: 'content_block_start', index, content_block }),
	delta: (index, type, fields) => ({
		type: 'content_block_delta',
		index,
		delta: { type, ...fields },
	}),
	stop: (index) => ({ type: 'content_block_stop', index }),
};

const item = {
	added: (output_index, item) => ({ type: 'response.output_item.added', output_index, item }),
	delta: (output_index, kind, delta) => ({ type: `response.${kind}.delta`, output_index, delta }),
	done: (output_index, item) => ({ type: 'response.output_item.done', output_index, item }),
	message: (text, phase) => ({ type: 'message', phase, content: [{ type: 'output_text', text }] }),
};

const ANSWER = 'Grüße 🌍';
const REASONING_ITEM = { type: 'reasoning', encrypted_content: 'sig' };
const CALL_ITEM = { type: 'function_call', call_id: 'c1', name: 'find', arguments: '{"q":1}' };

/** On each wire the model thinks, answers and calls a tool, for 12 tokens in and 7 out. */
const STREAMS = {
	anthropic: [
		{
			type: 'message_start',
			message: { model: 'm', usage: { input_tokens: 2, cache_read_input_tokens: 10 } },
		},
		block.start(0, { type: 'thinking', thinking: '' }),
		block.delta(0, 'thinking_delta', { thinking: 'Hm' }),
		block.delta(0, 'signature_delta', { signature: 'sig' }),
		block.stop(0),
		block.start(1, { type: 'text', text: '' }),
		block.delta(1, 'text_delta', { text: 'Grüße' }),
		block.start(2, { type: 'text', text: ' ' }),
		block.delta(2, 'text_delta', { text: '🌍' }),
		block.start(3, { type: 'tool_use', id: 'c1', name: 'find', input: {} }),
		block.delta(3, 'input_json_delta', { partial_json: '{"q"' }),
		block.delta(3, 'input_json_delta', { partial_json: ':1}' }),
		{
			type: 'message_delta',
			delta: { stop_reason: 'tool_use' },
			usage: { input_tokens: null, output_tokens: 7 },
		},
		{ type: 'message_stop' },
	],
	openai: [
		{ model: '', choices: [] },
		{ model: 'm', ...chat({ role: 'assistant', content: '', refusal: '' }) },
		chat({ reasoning_details: [{ type: 'reasoning.text', text: 'H' }] }),
		chat({ reasoning_details: [{ type: 'reasoning.text', text: 'm', signature: 'sig' }] }),
		chat({ content: 'Grüße' }),
		chat({ content: [{ type: 'text', text: ' 🌍' }] }),
		chat({ tool_calls: [{ index: 1, id: 'c1', function: { name: 'find', arguments: '{"q"' } }] }),
		chat({ tool_calls: [{ index: 1, function: { name: '', arguments: ':1}' } }] }),
		chat({}, 'tool_calls'),
		{ choices: [], usage: { prompt_tokens: 12, completion_tokens: 7, cost: 0.5 } },
		DONE,
	],
	responses: [
		{ type: 'response.created', response: { model: 'm', status: 'in_progress' } },
		item.added(0, { type: 'reasoning' }),
		item.done(0, REASONING_ITEM),
		item.added(1, { type: 'message', phase: 'commentary' }),
		item.delta(1, 'output_text', 'Let me see.'),
		item.done(1, item.message('Let me see.', 'commentary')),
		item.added(2, { type: 'message' }),
		item.delta(2, 'output_text', 'Grüße'),
		item.delta(2, 'output_text', ' 🌍'),
		item.done(2, item.message(ANSWER)),
		item.done(3, CALL_ITEM),
		{
			type: 'response.completed',
			response: { output: [], usage: { input_tokens: 12, output_tokens: 7 } },
		},
	],
	gemini: [
		{ modelVersion: 'm', ...gemini([{ text: 'Hm', thought: true }]) },
		gemini([{ text: 'Grüße' }]),
		gemini([{ text: ' 🌍' }, { functionCall: { id: 'c1', name: 'find', args: { q: 1 } } }]),
		{
			...gemini([{ text: '', thoughtSignature: 'sig' }], 'STOP'),
			usageMetadata: { promptTokenCount: 12, candidatesTokenCount: 7 },
		},
	],
};

module.exports = { ANSWER, DONE, STREAMS, WIRES, block, chat, drain, frame, gemini, item, play };
