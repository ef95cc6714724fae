import { isObject } from '../../base/json';
import { quoted } from '../../base/text';
import { toolOf, type Prompt, type Tool } from '../../chat/conversation';
import { Field, type Group } from '../../options/field';
import { LIMITS } from '../../options/limits';
import { cacheMarkOn } from './cacheMark';

/** The widest rule among the vendors. */
const TOOL_NAME = /^[\w.:-]{1,128}$/;

/** OpenAI nests a tool's fields, a call's and a choice's under `function`. Its Responses API does not. */
export function functionOf(entry: Field): Group {
	const outer = entry.group();
	outer.field('type').oneOf(['function']);
	const inner = outer.field('function');
	return inner.isGiven ? inner.group() : outer;
}

export function readToolName(tool: Group): string {
	const field = tool.field('name');
	const name = field.label() ?? field.fail('is missing');
	return TOOL_NAME.test(name) ? name : field.fail('may hold only letters, digits, "_" and "-"');
}

function readTool(entry: Field): Tool {
	const tool = functionOf(entry);
	const schema = tool.field('parameters', 'input_schema').document() ?? {};
	const cacheMark = cacheMarkOn(entry.value);
	return {
		...toolOf(readToolName(tool), tool.field('description').text(), schema),
		...(tool.field('strict').boolean() && { strict: true }),
		...(cacheMark && { cacheMark }),
	};
}

function readList(field: Field): Tool[] {
	const entries = field.json() ?? [];
	if (!Array.isArray(entries)) return field.fail('must be a list of { type, function }');
	if (entries.length > LIMITS.tools) field.fail(`is over the limit of ${LIMITS.tools} tools`);
	field.refuseHuge(entries);

	const names = new Set<string>();
	return entries.map((entry: unknown, index) => {
		const tool = readTool(new Field(`${field.name}[${index}]`, entry));
		if (names.has(tool.name)) field.fail(`has two tools called ${quoted([tool.name])}`);
		names.add(tool.name);
		return tool;
	});
}

function readChoice(field: Field, tools: Tool[]): Prompt['toolChoice'] {
	const choice = isObject(field.value)
		? { name: readToolName(functionOf(field)) }
		: field.oneOf(['auto', 'none', 'required']);
	if (choice === undefined || choice === 'auto') return undefined;
	if (choice === 'none') return tools.length > 0 ? choice : undefined;
	if (tools.length === 0) field.fail('asks for a tool, but "tools" is empty');
	if (choice === 'required' || tools.some(({ name }) => name === choice.name)) return choice;
	return field.fail(`names ${quoted([choice.name])}, which is not in "tools"`);
}

/** OpenAI's `tools` and `tool_choice`. */
export function readTools(request: Group): Pick<Prompt, 'tools' | 'toolChoice'> {
	const tools = readList(request.fieldInAnyCase('tools'));
	return { tools, toolChoice: readChoice(request.fieldInAnyCase('tool_choice'), tools) };
}
