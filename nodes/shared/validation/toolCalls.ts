import { stringifyJson } from '../base/longNumber';
import { clip, quoted } from '../base/text';
import type { Tool, ToolCallPart } from '../chat/conversation';
import { complaintsAboutArguments } from './slowChecks';
import { fault, TRY_ANOTHER_MODEL, type Verdict } from './verdict';

const LONGEST_QUOTE = 2000;

/** `strict` promises arguments that fit the schema, and not every vendor enforces it. */
async function checkStrictly(call: ToolCallPart, tool: Tool): Promise<Verdict | undefined> {
	const name = quoted([tool.name]);
	const complaints = await complaintsAboutArguments(call.input, tool.parameters);
	if ('problem' in complaints) {
		const message = `The tool ${name} is strict, but its parameters are not a usable JSON Schema: ${complaints.problem}. Correct them, or leave out "strict".`;
		return { failure: { reason: 'bad_request', message } };
	}

	if (complaints.length === 0) return undefined;

	const cause = `The arguments for ${name} do not fit its schema: ${complaints.join('; ')}.`;
	// A repair does not replay the call, so the model is shown what it wrote.
	const correction = `${cause} They were ${clip(stringifyJson(call.input), LONGEST_QUOTE)}. No tool was run, so make your calls again.`;
	const message = `${cause} ${TRY_ANOTHER_MODEL}`;
	return { failure: { reason: 'schema_mismatch', message, correction } };
}

async function checkCall(call: ToolCallPart, tools: Tool[]): Promise<Verdict | undefined> {
	const tool = tools.find(({ name }) => name === call.name);
	if (!tool) {
		const names = quoted(tools.map(({ name }) => name));
		const cause = `There is no tool ${quoted([call.name])}; the tools are ${names}.`;
		return fault('invalid_json', cause, TRY_ANOTHER_MODEL);
	}
	if (!call.input) {
		const cause = `The arguments for ${quoted([call.name])} are not a valid JSON object.`;
		return fault('invalid_json', cause, TRY_ANOTHER_MODEL);
	}
	return tool.strict ? checkStrictly(call, tool) : undefined;
}

export async function validateToolCalls(calls: ToolCallPart[], tools: Tool[]): Promise<Verdict> {
	if (tools.length === 0) {
		const message = `The model called a tool, but none was offered. ${TRY_ANOTHER_MODEL}`;
		return { failure: { reason: 'bad_response', message, countsAs: 'success' } };
	}
	for (const call of calls) {
		const verdict = await checkCall(call, tools);
		if (verdict) return verdict;
	}
	return { parsed: null };
}
