// A response as the events of the Responses stream.

const { chunk, namedEvent, plain, splitArguments, thoughtFrames } = require('../events');
const { errors } = require('./errors');

const TEXT_FIELDS = { output_text: 'text', refusal: 'refusal' };

function messageFrames({ content: [part] }, itemEvent, { chunks }) {
	const field = TEXT_FIELDS[part.type];
	const event = (type, fields) => itemEvent(type, { content_index: 0, ...fields });
	return [
		plain(event('content_part.added', { part: { ...part, [field]: '' } })),
		...chunks.map((delta) => chunk(event(`${part.type}.delta`, { delta }))),
		plain(event(`${part.type}.done`, { [field]: part[field] })),
		plain(event('content_part.done', { part })),
	];
}

function reasoningFrames({ summary: [part] }, itemEvent, { thoughtCount }) {
	if (!part) return thoughtFrames('');
	const event = (type, fields) =>
		itemEvent(`reasoning_summary_${type}`, { summary_index: 0, ...fields });
	return [
		plain(event('part.added', { part: { ...part, text: '' } })),
		...thoughtFrames(part.text, thoughtCount, (delta) => event('text.delta', { delta })),
		plain(event('text.done', { text: part.text })),
		plain(event('part.done', { part })),
	];
}

function callFrames({ name, arguments: json }, itemEvent) {
	return [
		...splitArguments(json).map((delta) =>
			chunk(itemEvent('function_call_arguments.delta', { delta })),
		),
		plain(itemEvent('function_call_arguments.done', { name, arguments: json })),
	];
}

/** For each kind of item: what is blank when it is added, and the events that fill it. */
const ITEMS = {
	message: { blank: { status: 'in_progress', content: [] }, frames: messageFrames },
	reasoning: { blank: { summary: [], encrypted_content: undefined }, frames: reasoningFrames },
	function_call: { blank: { status: 'in_progress', arguments: '' }, frames: callFrames },
};

function streamResponse(body, answer) {
	let sequence = 0;
	const event = (type, fields) =>
		namedEvent(`response.${type}`, { sequence_number: sequence++, ...fields });

	function itemFrames(item, output_index) {
		const { blank, frames } = ITEMS[item.type];
		const itemEvent = (type, fields) => event(type, { item_id: item.id, output_index, ...fields });
		return [
			plain(event('output_item.added', { output_index, item: { ...item, ...blank } })),
			...frames(item, itemEvent, answer),
			plain(event('output_item.done', { output_index, item })),
		];
	}

	const response = {
		...body,
		status: 'in_progress',
		incomplete_details: null,
		output: [],
		usage: null,
	};
	return {
		opening: event('created', { response }) + event('in_progress', { response }),
		frames: [...body.output.flatMap(itemFrames), plain(event(body.status, { response: body }))],
		keepAlive: namedEvent('keepalive'),
		overloaded: namedEvent('error', { sequence_number: sequence, ...errors[529]().body }),
	};
}

module.exports = { streamResponse };
