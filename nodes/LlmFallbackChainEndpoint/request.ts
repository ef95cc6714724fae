import { isObject, type JsonObject } from '../shared/base/json';
import type { Rules, Validate } from '../shared/validation/rules';
import { Field, Group } from '../shared/options/field';
import { PARAM_NAMES } from '../shared/protocols/completions/request';
import { readParams } from '../shared/protocols/paramNames';
import { refuseOversized, type ChatInput } from '../shared/request/chatInput';
import { readSchema } from '../shared/settings/jsonSchema';
import { readMessages, refuseWrongEnding } from '../shared/request/messages';
import type { Settings } from '../shared/settings/settings';
import { readTools } from '../shared/request/tools';
import { refuseUnsupported } from './unsupported';

/** The model that stands for the whole chain. */
export const CHAIN = 'chain';

const MOST_PARAMETERS = 200;

/** A chat completion request, in the engine's terms. */
export interface CompletionRequest {
	input: ChatInput & { rules: Rules };
	/** The owner's, with the caller's temperature and output limit. */
	settings: Settings;
	stream: boolean;
	includeUsage: boolean;
	parallelToolCalls: boolean;
}

/** Clients write null for what is not set. */
function givenIn(body: unknown): Group {
	const field = new Field('body', body);
	const values: JsonObject = field.object() ?? field.fail('is empty. Send a JSON object');
	const keys = Object.keys(values);
	if (keys.length > MOST_PARAMETERS) field.fail(`is over the limit of ${MOST_PARAMETERS} keys`);
	return new Group(Object.fromEntries(Object.entries(values).filter(([, one]) => one !== null)));
}

function readConversation(field: Field) {
	if (field.isBlank) field.fail('is missing');
	const conversation = readMessages(field);
	refuseWrongEnding(conversation);
	return conversation;
}

/** Clients insist on some model's name, so any but a row's means the chain. */
function rowNamed({ value }: Field, { rows }: Settings): string | undefined {
	const typed = typeof value === 'string' ? value.trim() : CHAIN;
	const names = typed === CHAIN ? [] : rows.map(({ name }) => name);
	return (
		names.find((name) => name === typed) ??
		names.find((name) => name.toLowerCase() === typed.toLowerCase())
	);
}

const mustBeObject: Validate = ({ parsed }) => isObject(parsed) || 'It must be a JSON object.';

/** The owner's rules, and the caller's format as one more. */
function withFormat(rules: Rules, field: Field): Rules {
	if (field.isBlank) return rules;
	const format = field.group();
	const typeField = format.field('type');
	const type = typeField.oneOf(['text', 'json_object', 'json_schema']);
	if (!type) typeField.fail('is missing');
	if (type === 'text') return rules;
	if (type === 'json_object') return { ...rules, requireJson: true, validate: mustBeObject };

	const wrapper = format.field('json_schema').group();
	const written = wrapper.field('schema');
	const description = wrapper.field('description').text();
	const document = written.object() ?? written.fail('is missing');
	const schema = readSchema(written, description ? { description, ...document } : document);
	return { ...rules, requireJson: true, schemas: [...rules.schemas, schema] };
}

/** Throws an InputError that names the parameter. */
export function readCompletionRequest(body: unknown, owner: Settings): CompletionRequest {
	const request = givenIn(body);
	const field = (name: string) => request.fieldInAnyCase(name);
	const input = {
		...readConversation(field('messages')),
		...readTools(request),
		params: readParams(PARAM_NAMES, request),
		rules: withFormat(owner.rules, field('response_format')),
		preferredProvider: rowNamed(field('model'), owner),
	};
	const delivery = {
		stream: field('stream').boolean() ?? false,
		includeUsage: field('stream_options').group().field('include_usage').boolean() ?? false,
		parallelToolCalls: field('parallel_tool_calls').boolean() ?? true,
	};
	refuseUnsupported(request);
	refuseOversized(input, owner);
	return {
		input: { ...input, acceptsCut: !input.rules.requireJson },
		settings: owner,
		...delivery,
	};
}
