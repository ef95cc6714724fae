const assert = require('node:assert/strict');
const { test } = require('node:test');
const { fc } = require('../../support/property');
const { STREAMS, WIRES, drain, frame, play } = require('./streamFixtures');

const holds = (...arbitrariesAndCheck) =>
	fc.assert(fc.asyncProperty(...arbitrariesAndCheck), { seed: 20261225, numRuns: 300 });

const odd = fc.oneof(
	fc.constantFrom(1e9, -1, '__proto__', 'text', 'message', JSON.parse('{"__proto__":{"bad":1}}')),
	fc.jsonValue({ maxDepth: 1 }),
);

/** The value, with now and then any part of it swapped for something odd. */
function mangled(value) {
	let kept = fc.constant(value);
	if (Array.isArray(value)) kept = fc.tuple(...value.map(mangled));
	else if (value && typeof value === 'object') {
		const fields = Object.entries(value).map(([key, field]) => [key, mangled(field)]);
		kept = fc.record(Object.fromEntries(fields));
	}
	return fc.oneof({ arbitrary: kept, weight: 12 }, { arbitrary: odd, weight: 1 });
}

for (const [wire, events] of Object.entries(STREAMS)) {
	test(`${wire}: any split into chunks, with any line ending, reads the same`, async () => {
		const { json, shown } = await play(wire, events);
		const sizes = fc.array(fc.integer({ min: 1, max: 40 }), { minLength: 1 });
		await holds(sizes, fc.constantFrom('\n', '\r\n', '\r'), async (sizes, newline) => {
			const bytes = Buffer.from(`\uFEFF${events.map(frame).join('')}`.replaceAll('\n', newline));
			const chunks = [];
			for (let at = 0; at < bytes.length; at += chunks.at(-1).length) {
				chunks.push(bytes.subarray(at, at + sizes[chunks.length % sizes.length]));
			}
			const split = await drain(wire, chunks);
			assert.deepEqual([split.json, split.shown, split.isCutOff], [json, shown, false]);
		});
	});

	test(`${wire}: whatever the events, nothing throws and the text shown is the text read`, async () => {
		const anyEvent = fc.oneof(...events.filter((event) => typeof event === 'object').map(mangled));
		let answers = 0;
		await holds(fc.array(anyEvent, { maxLength: 20, size: 'max' }), async (sent) => {
			const framed = sent.map((event) => `data: ${JSON.stringify(event)}\n\n`);
			const { json = {}, shown, isCutOff } = await play(wire, [...framed, events.at(-1)]);
			const { text, ending } = WIRES[wire].readReply(json) ?? {};
			assert.equal({}.bad, undefined);
			if (isCutOff || json.error || ending || text === undefined) return;
			assert.equal(shown, text);
			if (text) answers++;
		});
		assert.ok(answers > 30, `only ${answers} streams held an answer`);
	});
}
