import { asObject, isObject } from '../../base/json';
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
	const type = outer.field('type');
	const word = type.label()?.toLowerCase() ?? 'function';
	// Anthropic calls a function "custom". At OpenAI that is a tool which takes free text.
	if (word !== 'function' && !(word === 'custom' && outer.has('input_schema'))) {
		type.fail(`is ${quoted([word])}, which not every row has. Only a function can fail over`);
	}
	const inner = outer.field('function');
	return inner.isGiven ? inner.group() : outer;
}

export function readToolName(tool: Group): string {
	const field = tool.field('name');
	const name = field.label() ?? field.fail('is missing');
	return TOOL_NAME.test(name)
		? name
		: field.fail('may hold only letters, digits, "_", "-", "." and ":", and at most 128 of them');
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

/** OpenAI writes a mode as a word, and Anthropic as a `type`, in which "any" means "required". */
function choiceIn(field: Field) {
	if (!isObject(field.value)) return field.oneOf(['auto', 'none', 'required']);
	const { type } = field.value;
	if (type === 'auto' || type === 'none') return type;
	if (type === 'any') return 'required';
	return { name: readToolName(type === 'tool' ? field.group() : functionOf(field)) };
}

function readChoice(field: Field, tools: Tool[]): Prompt['toolChoice'] {
	const choice = choiceIn(field);
	if (choice === undefined || choice === 'auto') return undefined;
	if (choice === 'none') return tools.length > 0 ? choice : undefined;
	if (tools.length === 0) field.fail('asks for a tool, but "tools" is empty');
	if (choice === 'required' || tools.some(({ name }) => name === choice.name)) return choice;
	return field.fail(`names ${quoted([choice.name])}, which is not in "tools"`);
}

/** OpenAI's `allowed_tools` is a mode for some of the tools. The others are left out. */
function readAllowed(choice: Group, all: Tool[]): Pick<Prompt, 'tools' | 'toolChoice'> {
	const nested = choice.field('allowed_tools');
	const allowed = nested.isGiven ? nested.group() : choice;
	const names = new Set(readList(allowed.field('tools')).map(({ name }) => name));
	const tools = all.filter(({ name }) => names.has(name));
	if (tools.length < names.size) allowed.field('tools').fail('has a tool that is not in "tools"');
	return { tools, toolChoice: readChoice(allowed.field('mode'), tools) };
}

/** `tools` and `tool_choice`, as any of the served APIs writes them. */
export function readTools(request: Group): Pick<Prompt, 'tools' | 'toolChoice'> {
	const tools = readList(request.fieldInAnyCase('tools'));
	const choice = request.fieldInAnyCase('tool_choice');
	if (asObject(choice.value).type === 'allowed_tools') return readAllowed(choice.group(), tools);
	return { tools, toolChoice: readChoice(choice, tools) };
}
