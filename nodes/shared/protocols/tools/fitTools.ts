/** Writes a request's tools as one vendor takes them, and reads its calls back in the caller's terms. */

import { asArray, asObject, asString, type JsonObject } from '../../base/json';
import { callsIn, involvesTools } from '../../chat/conversation';
import type { Part, Prompt, Tool, ToolCallPart } from '../../chat/conversation';
import type { UnlessRefused } from '../protocol';
import { withFlatRoot } from './flatRoot';
import { NameMap, PORTABLE_KEY, PORTABLE_NAME } from './names';
import { plainTool, reduceToolSchema } from './reducedSchemas';
import { standardSchema } from '../../validation/standardSchema';
import { fitToolLoop } from './toolLoop';
import type { ToolRules } from './toolRules';

/** For a server that has refused the tools. Any vendor may be behind it. */
const NARROWEST: ToolRules = { key: PORTABLE_KEY, schemas: 'plain' };

export interface FittedTools {
	prompt: Prompt;
	restore: (call: ToolCallPart) => ToolCallPart;
}

const mapKeys = (object: JsonObject, rename: (key: string) => string): JsonObject =>
	Object.fromEntries(Object.entries(object).map(([key, value]) => [rename(key), value]));

function withSchemaFor({ schemas }: ToolRules, { name, description, parameters }: Tool): Tool {
	const root = {
		type: 'object',
		properties: {},
		...standardSchema({ ...parameters, type: 'object' }),
	};
	const tool = { name, description, parameters: root };
	if (schemas === 'any') return tool;
	return schemas === 'plain' ? plainTool(withFlatRoot(tool)) : withFlatRoot(tool);
}

/** A tool that the vendor cannot enforce goes as an ordinary one. Its calls are checked either way. */
function asStrict(tool: Tool, { strict }: ToolRules): Tool {
	const parameters =
		strict === true ? tool.parameters : strict && reduceToolSchema(tool.parameters, strict);
	return parameters ? { ...tool, parameters, strict: true } : tool;
}

function toolsFor(rules: ToolRules, written: Tool[], unlessRefused: UnlessRefused): Tool[] {
	const tools = written.map((tool) => withSchemaFor(rules, tool));
	const enforced = tools.map((tool, at) => (written[at]?.strict ? asStrict(tool, rules) : tool));
	const hasStrict = enforced.some(({ strict }) => strict);
	return (hasStrict && unlessRefused('strictTools', enforced)) || tools;
}

function withKeys({ toVendor }: NameMap, schema: JsonObject): JsonObject {
	return {
		...schema,
		properties: mapKeys(asObject(schema.properties), toVendor),
		required: schema.required && asArray(schema.required).map((key) => toVendor(asString(key))),
	};
}

/** By tool, for those with a key that the vendor would refuse. */
function keyMapsOf(tools: Tool[], accepted?: RegExp): Map<string, NameMap> {
	if (!accepted) return new Map();
	const entries = tools.map(
		({ name, parameters }) =>
			[name, new NameMap(Object.keys(asObject(parameters.properties)), accepted)] as const,
	);
	return new Map(entries.filter(([, keys]) => !keys.isEmpty));
}

export function fitTools(
	prompt: Prompt,
	known: ToolRules,
	unlessRefused: UnlessRefused,
): FittedTools {
	if (!involvesTools(prompt)) return { prompt, restore: (call) => call };
	const isRefused = prompt.tools.length > 0 && !unlessRefused('toolSchemas', prompt.tools);
	const rules = isRefused ? NARROWEST : known;
	const tools = toolsFor(rules, prompt.tools, unlessRefused);

	const allNames = [...tools, ...callsIn(prompt.messages)].map(({ name }) => name);
	const names = new NameMap(allNames, rules.name ?? PORTABLE_NAME);
	const keyMaps = keyMapsOf(tools, rules.key);

	function fitTool(tool: Tool): Tool {
		const keys = keyMaps.get(tool.name);
		const parameters = keys ? withKeys(keys, tool.parameters) : tool.parameters;
		return { ...tool, name: names.toVendor(tool.name), parameters };
	}

	function fitPart(part: Part): Part {
		if (part.type === 'toolResult') return { ...part, name: names.toVendor(part.name) };
		if (part.type !== 'toolCall') return part;
		const keys = keyMaps.get(part.name);
		const input = keys && part.input ? mapKeys(part.input, keys.toVendor) : part.input;
		return { ...part, name: names.toVendor(part.name), input };
	}

	function restore(call: ToolCallPart): ToolCallPart {
		const name = names.toCaller(call.name);
		const keys = keyMaps.get(name);
		const input = keys && call.input ? mapKeys(call.input, keys.toCaller) : call.input;
		return { ...call, name, input };
	}

	const { toolChoice: choice } = prompt;
	const isRenamed = !names.isEmpty || keyMaps.size > 0;
	const messages = isRenamed
		? prompt.messages.map((one) => ({ ...one, parts: one.parts.map(fitPart) }))
		: prompt.messages;
	return {
		prompt: {
			...prompt,
			tools: isRenamed ? tools.map(fitTool) : tools,
			toolChoice: typeof choice === 'object' ? { name: names.toVendor(choice.name) } : choice,
			messages: fitToolLoop({ messages, tools }, known, unlessRefused),
		},
		restore,
	};
}
