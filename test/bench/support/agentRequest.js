// What an agent sends: a long conversation with tool calls in it, and its tools.

const { numbered } = require('./hardJson');
const { newQuestion } = require('./texts');

const CHARS_PER_TOKEN = 4;
const TOOL_COUNT = 10;

const ENGLISH = 'The parcel left our "North" depot on Monday.\nIt should arrive in three days. ';

const toolNumbered = (n) => ({
	type: 'function',
	function: {
		name: `look_up_${n}`,
		description: 'Finds the parcels that match a query, and says where each of them is now.',
		parameters: {
			type: 'object',
			properties: {
				query: { type: 'string', description: 'Words from the label, or a tracking number.' },
				depot: { type: 'string', enum: ['North', 'South', 'East', 'West'] },
				limit: { type: 'integer', minimum: 1, description: 'How many parcels to list.' },
				fields: { type: 'array', items: { type: 'string' } },
			},
			required: ['query'],
		},
	},
});

/** Four turns: a tool call, its result, an answer and the next question. */
function exchange(n, text) {
	const call = { name: `look_up_${n % TOOL_COUNT}`, arguments: `{"query":"parcel ${n}"}` };
	const id = `call_${n}`;
	return [
		{ role: 'assistant', content: null, tool_calls: [{ id, type: 'function', function: call }] },
		{ role: 'tool', tool_call_id: id, content: text },
		{ role: 'assistant', content: text },
		{ role: 'user', content: text },
	];
}

/** A request in OpenAI's format. Its objects and strings are new, as if it had just been received. */
function newAgentRequest({ tokens, turns, sentence = ENGLISH }) {
	const exchanges = turns / 4;
	const text = ''.padEnd((tokens * CHARS_PER_TOKEN) / (exchanges * 3), sentence);
	const { ticket, prompt } = newQuestion(0);
	const messages = [
		{ role: 'user', content: prompt },
		...numbered(exchanges, (n) => exchange(n, text)).flat(),
	];
	const request = { messages, tools: numbered(TOOL_COUNT, toolNumbered) };
	return { ticket, request: JSON.parse(JSON.stringify(request)) };
}

module.exports = { newAgentRequest };
