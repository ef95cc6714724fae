// The Responses API, used without stored state: every request carries the whole conversation.

const { USAGE } = require('../answers');
const { isFilledList, isText } = require('../checks');
const { randomId } = require('../ids');
const { streamResponse } = require('./responses-stream');
const {
	checkCall,
	checkLimit,
	isImageUrl,
	isPdf,
	readFormat,
	readFunction,
	readToolChoice,
	textOf,
} = require('./rules');
const { checkTuning } = require('./tuning');

const FIELDS = `model input instructions max_output_tokens temperature top_p stream user store include
	metadata service_tier truncation reasoning text tools tool_choice parallel_tool_calls`;
const FIELDS_BY_TYPE = {
	message: 'role content phase',
	function_call: 'call_id name arguments',
	function_call_output: 'call_id output',
	reasoning: 'summary content encrypted_content',
};
const INPUT_PART_IS_VALID = {
	input_text: (part) => isText(part.text),
	input_image: (part) => typeof part.image_url === 'string' && isImageUrl(part.image_url),
	input_file: isPdf,
};
const PART_IS_VALID_BY_ROLE = {
	system: INPUT_PART_IS_VALID,
	developer: INPUT_PART_IS_VALID,
	user: INPUT_PART_IS_VALID,
	assistant: { output_text: (part) => isText(part.text), refusal: (part) => isText(part.refusal) },
};

function checkItem(dialect, item, param, issued) {
	const { type = 'message', role, content } = item ?? {};
	const demandValid = (isValid, field) =>
		dialect.demand(isValid, `Invalid value for '${param}.${field}'.`, { param });

	demandValid(FIELDS_BY_TYPE[type], 'type');
	dialect.allowOnly(item, `type id status ${FIELDS_BY_TYPE[type]}`, param);
	if (type === 'message') {
		const partIsValid = PART_IS_VALID_BY_ROLE[role];
		demandValid(partIsValid, 'role');
		const hasValidParts =
			isFilledList(content) && content.every((part) => partIsValid[part?.type]?.(part));
		demandValid(typeof content === 'string' || hasValidParts, 'content');
	} else if (type === 'function_call') {
		checkCall(dialect, item.call_id, item, param);
	} else if (type === 'function_call_output') {
		const { output } = item;
		const hasValidParts =
			isFilledList(output) && output.every((part) => INPUT_PART_IS_VALID[part?.type]?.(part));
		demandValid(typeof output === 'string' || hasValidParts, 'output');
	} else {
		demandValid(Array.isArray(item.summary), 'summary');
		dialect.demand(
			issued.has(item.encrypted_content),
			'The encrypted content could not be verified.',
			{
				code: 'invalid_encrypted_content',
			},
		);
	}
}

function checkToolResults({ demand }, items) {
	const unanswered = new Set();
	const demandAllAnswered = () =>
		demand(unanswered.size === 0, `No tool output found for function call ${[...unanswered]}.`);

	items.forEach(({ type, role, call_id: id }, index) => {
		if (type === 'function_call_output') {
			demand(unanswered.delete(id), `No tool call found for function call output ${id}.`);
			return;
		}
		if (role === 'user' || items[index - 1]?.type === 'function_call_output') demandAllAnswered();
		if (type === 'function_call') unanswered.add(id);
	});
	demandAllAnswered();
}

function checkReasoning({ demand }, loop, issued) {
	loop.forEach((item, index) => {
		if (item.type === 'reasoning') {
			const following = loop.slice(index).map(({ call_id }) => call_id);
			demand(
				issued.get(item.encrypted_content).callIds.every((id) => following.includes(id)),
				"An item of type 'reasoning' was provided without its required following item.",
			);
		} else if (item.type === 'function_call' && issued.has(item.call_id)) {
			const reasoning = loop.slice(0, index).findLast(({ type }) => type === 'reasoning');
			demand(
				reasoning?.encrypted_content === issued.get(item.call_id).encryptedContent,
				"An item of type 'function_call' was provided without its required 'reasoning' item.",
			);
		}
	});
}

function read(dialect, body, issued) {
	const { model, input, instructions, tools = [] } = body;
	const items = typeof input === 'string' ? [{ role: 'user', content: input }] : input;
	dialect.allowOnly(body, FIELDS);
	dialect.demand(isText(model), "Missing required parameter: 'model'.", { param: 'model' });
	dialect.demand(isFilledList(items), "Missing required parameter: 'input'.", { param: 'input' });
	items.forEach((item, index) => checkItem(dialect, item, `input.${index}`, issued));

	const loop = items.slice(items.findLastIndex(({ role }) => role === 'user') + 1);
	checkLimit(dialect, body, 'max_output_tokens');
	checkTuning(dialect, body);
	checkToolResults(dialect, items);
	checkReasoning(dialect, loop, issued);
	return {
		model,
		stream: body.stream === true,
		...readFormat(dialect, body.text?.format ?? {}, [instructions, items], 'text.format'),
		tools: tools.flatMap((tool, index) =>
			tool.type === 'file_search' ? [] : readFunction(dialect, tool, `tools.${index}`),
		),
		toolChoice: readToolChoice(dialect, body, body.tool_choice?.name),
		toolResults: loop.filter((item) => 'output' in item).map(({ output }) => textOf(output)),
	};
}

function writeOutput(dialect, { text, toolCalls, finish, thinking }, issued) {
	const part =
		finish === 'refusal'
			? { type: 'refusal', refusal: text }
			: { type: 'output_text', text, annotations: [] };
	const message = {
		type: 'message',
		id: `msg_${randomId(24)}`,
		role: 'assistant',
		content: [part],
	};
	if (toolCalls.length === 0 && thinking === undefined) return [message];

	const calls = toolCalls.map(({ name, input = {} }) => ({
		type: 'function_call',
		id: `fc_${randomId(24)}`,
		call_id: dialect.callIds.create(),
		name,
		arguments: JSON.stringify(input),
		status: 'completed',
	}));
	const turn = { encryptedContent: randomId(48), callIds: calls.map(({ call_id }) => call_id) };
	for (const key of [turn.encryptedContent, ...turn.callIds]) issued.set(key, turn);
	return [
		{
			type: 'reasoning',
			id: `rs_${randomId(24)}`,
			summary: thinking ? [{ type: 'summary_text', text: thinking }] : [],
			encrypted_content: turn.encryptedContent,
		},
		...(text || calls.length === 0 ? [message] : []),
		...calls,
	];
}

const responsesProtocol = (dialect) => ({
	route: /^POST \/v1\/responses$/,
	read: ({ body }, issued) => read(dialect, body, issued),
	stream: streamResponse,
	write: (answer, { model }, issued) => ({
		id: `resp_${randomId(24)}`,
		object: 'response',
		model,
		status: answer.finish === 'length' ? 'incomplete' : 'completed',
		incomplete_details: answer.finish === 'length' ? { reason: 'max_output_tokens' } : null,
		error: null,
		output: writeOutput(dialect, answer, issued),
		usage: {
			input_tokens: USAGE.inputTokens,
			output_tokens: USAGE.outputTokens,
			total_tokens: USAGE.inputTokens + USAGE.outputTokens,
		},
	}),
});

module.exports = { responsesProtocol };
