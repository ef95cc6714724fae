// A connected row takes the request that another row took, and its endings are read as they were sent.

const assert = require('node:assert/strict');
const { randomUUID } = require('node:crypto');
const { describe, test } = require('node:test');
const { USAGE } = require('../../../scripts/practice/answers');
const { objection } = require('../../support/calls');
const { openEndpoint } = require('../endpoint/client');
const { AI_NODES, publishAgent } = require('../support/agent');
const { story } = require('./eachModel');
const { MODELS, connectRows, publishChain } = require('./models');

const PNG = Buffer.from('89504e470d0a1a0a0000000d49484452', 'hex').toString('base64');
const TEXT = { type: 'string' };
const tool = (name, parameters, more) => ({
	type: 'function',
	function: { name, parameters, ...more },
});

const AWKWARD = tool('crm.find', {
	oneOf: [{ $ref: '#/$defs/byId' }, { properties: { tags: { type: 'array' } } }],
	properties: { 'filter[id]': TEXT, note: { type: ['string', 'null'] }, page: { enum: [1, 2] } },
	required: ['filter[id]'],
	$defs: { byId: { properties: { kind: { const: 'id' }, parent: { $ref: '#/$defs/byId' } } } },
});
const STRICT = tool(
	'book',
	{ properties: { seats: { type: 'integer' } }, required: ['seats'], additionalProperties: false },
	{ strict: true },
);
const afterLooking = (content) => ({
	tools: [tool('look')],
	messages: [
		{ role: 'user', content: 'The light?' },
		{ role: 'assistant', tool_calls: [{ id: 'a', function: { name: 'look', arguments: '{}' } }] },
		{ role: 'tool', tool_call_id: 'a', content },
	],
});

/** Whether a body holds the image as a file, and not inside a longer text. */
const holdsImage = (body) =>
	new RegExp(`[^\\\\]"(data:image/png;base64,)?${PNG}"`).test(JSON.stringify(body));

/** Gemini sends these as one event, or as a whole reply. */
const fromGemini = (reply) => (call) =>
	call.stream
		? {
				status: 200,
				headers: { 'content-type': 'text/event-stream' },
				body: `data: ${JSON.stringify(reply)}\r\n\r\n`,
			}
		: { status: 200, body: reply };

function testRequests(stage, name) {
	test(`${name} takes awkward tools, a strict one, and a tool's image`, async () => {
		const provider = stage.vendors[MODELS[name][0]];
		const chain = await publishChain(stage, [name]);
		const answered = (item) =>
			assert.deepEqual(story(item), [`${name} ok`], item.attempts[0].message);

		const found = await chain.ask({ prompt: 'Find it.', tools: [AWKWARD] });
		answered(found);
		assert.equal(found.tool_calls[0].name, 'crm.find');
		if (!['Ollama', 'Bedrock'].includes(name)) {
			assert.deepEqual(found.tool_calls[0].arguments, { 'filter[id]': 'practice' });
		}

		provider.play(
			...['two', 2].map((seats) => ({ toolCalls: [{ name: 'book', input: { seats } }] })),
		);
		const booked = await chain.ask({ prompt: 'Book.', tools: [STRICT] });
		assert.deepEqual(story(booked), [`${name} schema_mismatch`, `${name} ok`]);
		const isEnforced = JSON.stringify(provider.calls.at(-1).body).includes('"strict":true');
		assert.equal(isEnforced, /OpenAI|Anthropic/.test(name));

		provider.play();
		answered(
			await chain.ask(
				afterLooking([{ type: 'image_url', image_url: `data:image/png;base64,${PNG}` }]),
			),
		);
		assert.ok(holdsImage(provider.calls.at(-1).body));
	});
}

function testEndings(stage) {
	test("Gemini's filter is a refusal, costs one call, and opens no circuit", async () => {
		const { gemini } = stage.vendors;
		const options = { retryBackoffMs: '1, 1', onRefusal: 'stop', failureThreshold: 1 };
		for (const stream of [true, false]) {
			const chain = await publishChain(
				stage,
				[{ model: 'Gemini', options: { stream } }, 'backup'],
				{ options },
			);
			const chainName = randomUUID();
			gemini.play(
				fromGemini({ promptFeedback: { blockReason: 'PROHIBITED_CONTENT' } }),
				fromGemini({ candidates: [{ finishReason: 'SAFETY' }] }),
				fromGemini({ candidates: [{ finishReason: 'MAX_TOKENS' }] }),
				'ok',
			);
			const stories = [];
			for (const prompt of 'abcd')
				stories.push(story(await chain.ask({ prompt }, chainName)).join());
			assert.deepEqual(stories, [
				'Gemini refusal',
				'Gemini refusal',
				'Gemini truncated,backup ok',
				'Gemini ok',
			]);
		}
	});

	test('a Responses row at its limit is called once and counted, with tools or without', async () => {
		const chain = await publishChain(stage, ['OpenAI Responses'], {
			options: { retryBackoffMs: '1, 1' },
		});
		stage.vendors.openai.play('truncated');
		for (const tools of [[], [tool('look')]]) {
			const item = await chain.ask({ prompt: 'Write.', tools });
			assert.deepEqual(story(item), ['OpenAI Responses truncated']);
			assert.equal(item.usage.output_tokens, USAGE.outputTokens);
		}
	});

	test('a response that fails is read by its error, and one that says nothing opens no circuit', async () => {
		const options = { failureThreshold: 1 };
		const chain = await publishChain(stage, ['OpenAI Responses', 'backup'], { options });
		const events = (body) => ({
			status: 200,
			headers: { 'content-type': 'text/event-stream' },
			body,
		});
		const error = { code: 'context_length_exceeded', message: 'No.' };
		const failed = { type: 'response.failed', response: { status: 'failed', output: [], error } };
		stage.vendors.openai.play(
			events(`data: ${JSON.stringify(failed)}\n\n`),
			events(': nothing\n\n'),
			'ok',
		);
		const chainName = randomUUID();
		for (const reason of ['context_too_long', 'bad_response', 'ok']) {
			assert.equal(story(await chain.ask(undefined, chainName))[0], `OpenAI Responses ${reason}`);
		}
	});
}

function testLoops(stage) {
	test("the endpoint hands on a tool's image, and repairs a strict call", async () => {
		const { client } = await openEndpoint(stage, (node, workflow) =>
			connectRows(workflow, node, ['backup']),
		);
		const { openai2 } = stage.practice;
		openai2.play(
			...['two', 2].map((seats) => ({ toolCalls: [{ name: 'book', input: { seats } }] })),
		);
		const { messages } = afterLooking([
			{ type: 'image_url', image_url: { url: `data:image/png;base64,${PNG}` } },
		]);

		const { choices } = await client.chat.completions.create({
			model: 'chain',
			messages,
			tools: [STRICT],
		});

		assert.equal(choices[0].message.tool_calls[0].function.arguments, '{"seats":2}');
		assert.ok(holdsImage(openai2.calls.at(-1).body));
	});

	test('a connected thinking model is told the calls of another in words', async () => {
		const chain = await publishChain(stage, [{ model: 'OpenAI', options: { name: 'thinker' } }]);
		const refusal = objection(
			'The `reasoning_content` in the thinking mode must be passed back to the API.',
		);
		stage.vendors.openai.play(({ body }) =>
			body.messages.some((one) => one.tool_calls) ? refusal : { text: 'Red.' },
		);
		assert.deepEqual(story(await chain.ask(afterLooking('Red.'))), [
			'thinker bad_request',
			'thinker ok',
		]);
	});

	for (const [agentVersion, returned] of [
		[undefined, `JSON.stringify([{ type: 'image', mimeType: 'image/png', data: '${PNG}' }])`],
		[2.2, `'data:image/png;base64,${PNG}'`],
	]) {
		test(`the image from a tool of agent ${agentVersion ?? 3} reaches the model`, async () => {
			const agent = await publishAgent(stage, (draft) => {
				connectRows(draft.workflow, draft.model, ['backup']);
				if (agentVersion) draft.agent.typeVersion = agentVersion;
				[draft.memory, draft.tool].forEach(draft.unplug);
				const parameters = { description: 'Takes a screenshot.', jsCode: `return ${returned};` };
				draft.plugIn('ai_tool', {
					name: 'look',
					type: `${AI_NODES}.toolCode`,
					typeVersion: 1.3,
					parameters,
				});
			});

			stage.practice.openai2.play('ok', { text: 'Red.' });

			const { execution } = await agent.say('The light?');

			assert.equal(execution.error?.message, undefined);
			const { messages } = stage.practice.openai2.calls.at(-1).body;
			assert.equal(messages.at(-1).content[1].image_url.url, `data:image/png;base64,${PNG}`);
			assert.doesNotMatch(JSON.stringify(messages.slice(0, -1)), new RegExp(PNG));
		});
	}
}

function testTakingOver(stage) {
	describe('taking over', () => {
		for (const name of Object.keys(MODELS)) testRequests(stage, name);
		testEndings(stage);
		testLoops(stage);
	});
}

module.exports = { testTakingOver };
