// What Anthropic's Messages API demands of a request.

const { isDeepStrictEqual } = require('node:util');
const { IMAGE_TYPES, isBase64, isFilledList, isObject, isText } = require('../checks');
const { readPrefixes } = require('./cache');
const { allowOnly, demand } = require('./errors');
const { checkSchema } = require('./schema');
const { checkTuning } = require('./thinking');
const { readTools } = require('./tools');

const FIELDS = `model messages max_tokens system temperature top_p top_k stop_sequences stream
	metadata service_tier thinking output_config tools tool_choice cache_control`;
const ID_PATTERN = /^[a-zA-Z0-9_-]+$/;
const MOST_OUTPUT_TOKENS = 128_000;

const checkSource = (mediaTypes) => (block, at) => {
	const { type, media_type, data, url } = block.source ?? {};
	if (type === 'url') return demand(isText(url), `${at}.source.url: Field required`);
	demand(type === 'base64' && isBase64(data), `${at}.source: invalid base64 data`);
	demand(mediaTypes.includes(media_type), `${at}.source.media_type: Input should be ${mediaTypes}`);
};

const BLOCKS = {
	text: {
		fields: 'text citations',
		check: ({ text }, at) => demand(isText(text), `${at}: text content blocks must be non-empty`),
	},
	image: { role: 'user', fields: 'source', check: checkSource(IMAGE_TYPES) },
	document: { role: 'user', fields: 'source title', check: checkSource(['application/pdf']) },
	tool_use: {
		role: 'assistant',
		fields: 'id name input',
		check({ id = '', input }, at) {
			demand(ID_PATTERN.test(id), `${at}.id: String should match pattern '${ID_PATTERN.source}'`);
			demand(isObject(input), `${at}.input: Input should be a valid dictionary`);
		},
	},
	tool_result: {
		role: 'user',
		fields: 'tool_use_id content is_error',
		check({ content }, at) {
			if (Array.isArray(content)) checkBlocks(content, 'user', `${at}.content`);
			else demand(typeof (content ?? '') === 'string', `${at}.content: Input should be a string`);
		},
	},
	server_tool_use: { role: 'assistant', fields: 'id name input' },
	thinking: { role: 'assistant', fields: 'thinking signature' },
	redacted_thinking: { role: 'assistant', fields: 'data' },
};

const blocksOf = (content) =>
	typeof content === 'string' ? [{ type: 'text', text: content }] : content;
const ofType = (turn, type) => turn?.blocks.filter((block) => block.type === type) ?? [];

function checkBlocks(blocks, role, at) {
	blocks.forEach((block, index) => {
		const rule = BLOCKS[block?.type];
		const here = `${at}.${index}`;
		demand(rule && (rule.role ?? role) === role, `${here}: unexpected block in a ${role} turn`);
		allowOnly(block, `type cache_control ${rule.fields}`, here);
		rule.check?.(block, here);
	});
}

/** Neighbours with the same role count as one turn. */
function readTurns(messages) {
	demand(isFilledList(messages), 'messages: at least one message is required');
	const turns = [];
	messages.forEach((message, index) => {
		const at = `messages.${index}`;
		allowOnly(message, 'role content', at);
		const { role } = message;
		const blocks = blocksOf(message.content);
		demand(['user', 'assistant'].includes(role), `${at}: Unexpected role "${role}"`);
		demand(isFilledList(blocks), `${at}: all messages must have non-empty content`);
		checkBlocks(blocks, role, `${at}.content`);
		if (turns.at(-1)?.role === role) turns.at(-1).blocks.push(...blocks);
		else turns.push({ at, role, blocks: [...blocks] });
	});
	const isPaused = turns.at(-1).blocks.at(-1).type === 'server_tool_use';
	demand(
		turns.at(-1).role === 'user' || isPaused,
		'The conversation must end with a user message.',
	);
	return turns;
}

function checkToolResults(turns) {
	const ids = turns.flatMap((turn) => ofType(turn, 'tool_use')).map(({ id }) => id);
	demand(new Set(ids).size === ids.length, 'messages: `tool_use` ids must be unique');

	turns.forEach((turn, index) => {
		const asked = ofType(turns[index - 1], 'tool_use').map(({ id }) => id);
		const leading = turn.blocks.slice(0, asked.length).map((block) => block.tool_use_id);
		demand(
			asked.every((id) => leading.includes(id)),
			`${turn.at}: \`tool_use\` ids were found without \`tool_result\` blocks immediately after`,
		);
		demand(
			ofType(turn, 'tool_result').length === asked.length,
			`${turn.at}: unexpected \`tool_use_id\` found in \`tool_result\` blocks`,
		);
	});
}

/** What a thinking block is bound to: the messages before it. */
const prefixOf = (turns) =>
	JSON.stringify(
		turns.map(({ blocks }) => blocks),
		(key, value) => (key === 'cache_control' ? undefined : value),
	);

function checkThinking(turns, loop, issued) {
	for (const turn of turns) {
		for (const block of [...ofType(turn, 'thinking'), ...ofType(turn, 'redacted_thinking')]) {
			const isOurs = isDeepStrictEqual(issued.get(block.signature)?.[0], block);
			demand(isOurs, `${turn.at}: Invalid \`signature\` in \`thinking\` block`);
			demand(
				issued.get(`before ${block.signature}`) === prefixOf(turns.slice(0, turns.indexOf(turn))),
				`${turn.at}: The \`thinking\` block is bound to a different conversation.`,
			);
		}
	}
	for (const turn of loop) {
		const original = turn.blocks
			.map((block) => issued.get(block.signature ?? block.id))
			.find(Boolean);
		demand(
			!original || isDeepStrictEqual(original, JSON.parse(prefixOf([turn]))[0]),
			`${turn.at}: \`thinking\` blocks in the latest assistant message cannot be modified. ` +
				'The message must remain as it was in the original response.',
		);
	}
}

function readSchema({ format }) {
	if (!format) return undefined;
	allowOnly(format, 'type schema', 'output_config.format');
	demand(format.type === 'json_schema', "output_config.format.type: Input should be 'json_schema'");
	checkSchema(format.schema, 'output_config.format.schema');
	return format.schema;
}

function readToolChoice({ type = 'auto', name } = {}) {
	const choice = { auto: 'auto', none: 'none', any: 'required', tool: name && { name } }[type];
	demand(choice, "tool_choice.type: Input should be 'auto', 'any', 'tool' or 'none'");
	return choice;
}

const resultText = ({ content = '' }) =>
	blocksOf(content)
		.map(({ text }) => text)
		.join('');

function read({ body }, issued) {
	allowOnly(body, FIELDS);
	demand(isText(body.model), 'model: Field required');
	demand(Number.isInteger(body.max_tokens) && body.max_tokens > 0, 'max_tokens: Field required');
	demand(
		body.max_tokens <= MOST_OUTPUT_TOKENS,
		`max_tokens: ${body.max_tokens} > ${MOST_OUTPUT_TOKENS}, which is the maximum allowed number of output tokens for ${body.model}`,
	);
	if (Array.isArray(body.system)) checkBlocks(body.system, 'system', 'system');

	demand(
		(body.stop_sequences ?? []).every(isText),
		'stop_sequences: each must hold more than white space',
	);

	const turns = readTurns(body.messages);
	const isQuestion = (turn) => turn.role === 'user' && ofType(turn, 'tool_result').length === 0;
	const loop = turns.slice(turns.findLastIndex(isQuestion) + 1);
	checkToolResults(turns);
	checkThinking(turns, loop, issued);
	checkTuning(body, loop);

	return {
		model: body.model,
		stream: body.stream === true,
		prefix: prefixOf(turns),
		cachePrefixes: readPrefixes(body),
		schema: readSchema(body.output_config ?? {}),
		tools: readTools(body.tools ?? []),
		toolChoice: readToolChoice(body.tool_choice),
		toolResults: loop.flatMap((turn) => ofType(turn, 'tool_result')).map(resultText),
	};
}

module.exports = { read };
