// JSON that is slow to parse, and the places in a Chat Completions reply where it can stand.

const numbered = (length, make) => Array.from({ length }, (_, index) => make(index));

const HARD_JSON = {
	'A million different keys': () => `{${numbered(1e6, (n) => `"k${n}":1`)}}`,
	'Five million empty objects': () => `[${numbered(5e6, () => '{}')}]`,
	'Eight million levels': () => '['.repeat(8e6) + ']'.repeat(8e6),
	'850,000 records': () => `[${numbered(85e4, () => '{"parcel":4711}')}]`,
	'Nearly every limit at once': () =>
		`[${numbered(9e4, (n) => `{"k${n}":1}`)},${numbered(9e5, (n) => `"${n.toString(36)}",1.5`)}]`,
};

const completion = (message, extra = 0) =>
	`{"extra":${extra},"choices":[${JSON.stringify({ message, finish_reason: 'stop' })}]}`;

const calling = (input) => ({ tool_calls: [{ function: { name: 'track', arguments: input } }] });

function streamedCall(input) {
	const event = (choice) => `data: ${JSON.stringify({ choices: [choice] })}\n\n`;
	const [first, ...rest] = input.match(/.{1,10000}/g);
	const pieces = rest.map((piece) => ({ tool_calls: [{ function: { arguments: piece } }] }));
	const events = [calling(first), ...pieces].map((delta) => event({ delta }));
	return events.join('') + event({ finish_reason: 'tool_calls' });
}

/** Each gives a status and a body. */
const PLACES = {
	'as the answer': (json) => [200, completion({ content: json })],
	'beside the answer': (json) => [200, completion({ content: '{}' }, json)],
	'in an event': (json) => [
		200,
		`data: {"extra":${json},"choices":[{"delta":{"content":"{}"},"finish_reason":"stop"}]}\n\n`,
	],
	'in a tool call': (json) => [200, completion(calling(`{"parcels":${json}}`))],
	'in a streamed tool call': (json) => [200, streamedCall(`{"parcels":${json}}`)],
	'in an error': (json) => [400, `{"detail":${json}}`],
};

let last = {};

/** The last one is kept, so that callers who ask at once are answered at once. */
function hardReply(json, place) {
	if (last.name !== json + place) {
		const [status, body] = PLACES[place](HARD_JSON[json]());
		last = { name: json + place, status, body: Buffer.from(body) };
	}
	return last;
}

module.exports = { HARD_JSON, PLACES, hardReply, numbered };
