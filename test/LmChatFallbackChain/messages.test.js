// What an agent hands back of a conversation, made fit to send to any vendor.

const assert = require('node:assert/strict');
const { randomUUID } = require('node:crypto');
const { test } = require('node:test');
const { fromAgent } = require('../../dist/nodes/LmChatFallbackChain/messages');
const { rememberReply } = require('../../dist/nodes/shared/chat/toolReplies');
const { withEarlierLoops } = require('../../dist/nodes/shared/protocols/tools/earlierLoops');

const NATIVE = { origin: 'a row', data: 'signed by its vendor' };

const says = (role, text) => ({ role, content: [{ type: 'text', text }] });
const QUESTION = says('user', 'What is the weather?');

/** As AI Agent 3.1 replays a call: in a message of its own, with its id among the arguments. */
const calls = (id, input = {}) => ({
	role: 'assistant',
	content: [
		{
			type: 'tool-call',
			toolCallId: id,
			toolName: 'weather',
			input: JSON.stringify({ ...input, id }),
		},
	],
});
const returns = (toolCallId, result) => ({
	role: 'tool',
	content: [{ type: 'tool-result', toolCallId, result }],
});

/** Returns the ids of a turn in which the model made one call for each of `inputs`. */
function modelCalled(...inputs) {
	const toolCalls = inputs.map((input) => ({
		type: 'toolCall',
		id: randomUUID(),
		name: 'weather',
		input,
	}));
	rememberReply({ text: 'Let me look.', toolCalls, native: NATIVE });
	return toolCalls.map(({ id }) => id);
}

const outline = (messages) =>
	messages.map(({ role, parts }) => [role, ...parts.map((p) => p.text ?? p.input ?? p.output)]);

test('parallel calls that the agent split are one signed turn again', () => {
	const [oslo, rome] = modelCalled({ city: 'Oslo' }, { city: 'Rome' });

	const { messages } = fromAgent([
		QUESTION,
		...[calls(oslo), returns(oslo, 'snow')],
		...[calls(rome), returns(rome, 'sun')],
	]);

	assert.deepEqual(outline(messages.slice(1)), [
		['assistant', 'Let me look.', { city: 'Oslo' }, { city: 'Rome' }],
		['user', 'snow', 'sun'],
	]);
	assert.equal(messages[1].native, NATIVE);
});

test('calls that the agent replays in another order are the turn that the model wrote', () => {
	const [oslo, rome] = modelCalled({ city: 'Oslo' }, { city: 'Rome' });

	const history = [rome, oslo].flatMap((id) => [calls(id), returns(id, 'sun')]);
	const [, turn] = outline(fromAgent([QUESTION, ...history]).messages);

	assert.deepEqual(turn, ['assistant', 'Let me look.', { city: 'Oslo' }, { city: 'Rome' }]);
});

test('an argument named id is restored, although the agent wrote over it', () => {
	const [call] = modelCalled({ id: 'station 7' });

	const { messages } = fromAgent([QUESTION, calls(call), returns(call, 'snow')]);

	assert.deepEqual(messages[1].parts.at(-1).input, { id: 'station 7' });
});

test('a forgotten turn is rebuilt unsigned, without the key that the agent added', () => {
	const { messages } = fromAgent([QUESTION, calls('a', { city: 'Oslo' }), returns('a', 'snow')]);

	assert.deepEqual(outline(messages.slice(1)), [
		['assistant', { city: 'Oslo' }],
		['user', 'snow'],
	]);
	assert.equal(messages[1].native, undefined);
});

test('a turn that a memory window cut in two keeps its remaining call and loses its signature', () => {
	const [, rome] = modelCalled({ city: 'Oslo' }, { city: 'Rome' });

	const { messages } = fromAgent([QUESTION, calls(rome, { city: 'Rome' }), returns(rome, 'sun')]);

	assert.deepEqual(outline(messages.slice(1)), [
		['assistant', { city: 'Rome' }],
		['user', 'sun'],
	]);
	assert.equal(messages[1].native, undefined);
});

test('a result without its call and a call without its result are left out', () => {
	const { messages } = fromAgent([
		returns('cut off', 'snow'),
		says('user', 'Hello.'),
		calls('never run'),
		QUESTION,
	]);

	assert.deepEqual(outline(messages), [
		['user', 'Hello.'],
		['user', 'What is the weather?'],
	]);
});

test('calls that share an id get one each, and keep their own results', () => {
	const weathers = ['snow', 'sun', 'fog'];
	const history = weathers.flatMap((weather) => [QUESTION, calls('0'), returns('0', weather)]);

	const parts = fromAgent(history).messages.flatMap((message) => message.parts);

	const ids = parts.filter(({ type }) => type === 'toolCall').map(({ id }) => id);
	assert.equal(new Set(ids).size, weathers.length);
	assert.deepEqual(
		ids.map((id) => parts.find(({ callId }) => callId === id).output),
		weathers,
	);
});

test('only the current loop carries its signatures', () => {
	const [earlier] = modelCalled({ city: 'Oslo' });
	const [current] = modelCalled({ city: 'Rome' });

	const conversation = fromAgent([
		...[QUESTION, calls(earlier), returns(earlier, 'snow'), says('assistant', 'It snows.')],
		...[QUESTION, calls(current), returns(current, 'sun')],
	]);
	const { messages } = withEarlierLoops({ ...conversation, tools: [] }, false);

	assert.deepEqual(outline(messages.filter(({ native }) => native)), [
		['assistant', 'Let me look.', { city: 'Rome' }],
	]);
});

test('system messages become the system text, wherever they stand', () => {
	const history = [says('system', 'Be brief.'), QUESTION, says('system', 'Use Celsius.')];

	const { system, messages } = fromAgent(history);

	assert.equal(system, 'Be brief.\n\nUse Celsius.');
	assert.deepEqual(outline(messages), [['user', 'What is the weather?']]);
});

test("a file's type is spelt as the vendors take it", () => {
	const file = (mediaType) => ({ type: 'file', mediaType, data: 'AAAA' });
	const content = [file('audio/mp3'), file('image/JPG')];

	const { messages } = fromAgent([{ role: 'user', content }]);

	assert.deepEqual(
		messages[0].parts.map(({ mediaType }) => mediaType),
		['audio/mpeg', 'image/jpeg'],
	);
});
