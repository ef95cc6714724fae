import { isObject, type JsonObject } from '../shared/base/json';
import type { Rules, Validate } from '../shared/validation/rules';
import { Field, Group } from '../shared/options/field';
import { LIMITS } from '../shared/options/limits';
import { TUNING_OPTIONS } from '../shared/options/row';
import { refuseOversized, type ChatInput } from '../shared/request/chatInput';
import { readSchema } from '../shared/settings/jsonSchema';
import { readMessages, refuseWrongEnding } from '../shared/request/messages';
import type { Settings } from '../shared/settings/settings';
import { readTools } from '../shared/request/tools';
import { tuned } from './tuning';
import { refuseUnsupported } from './unsupported';

/** The model that stands for the whole chain. */
export const CHAIN = 'chain';

const MOST_STOP_TEXTS = 16;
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

/** Not trimmed, since a line break is a common one. */
function readStop(field: Field): string[] {
	const texts: unknown[] = field.isGiven ? [field.value].flat() : [];
	if (texts.length > MOST_STOP_TEXTS) field.fail(`is over the limit of ${MOST_STOP_TEXTS} texts`);
	return texts.map((text) =>
		typeof text === 'string' && text.length <= LIMITS.entryLength
			? text
			: field.fail(`must be text of at most ${LIMITS.entryLength} characters, or a list of such`),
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

function readLimit(request: Group): number | undefined {
	const limits = ['max_tokens', 'max_completion_tokens'].flatMap(
		(name) => TUNING_OPTIONS.maxTokens.kind.read(request.fieldInAnyCase(name)) ?? [],
	);
	return limits.length > 0 ? Math.min(...limits) : undefined;
}

/** Throws an InputError that names the parameter. */
export function readCompletionRequest(body: unknown, owner: Settings): CompletionRequest {
	const request = givenIn(body);
	const field = (name: string) => request.fieldInAnyCase(name);
	const input = {
		...readConversation(field('messages')),
		...readTools(request),
		stop: readStop(field('stop')),
		rules: withFormat(owner.rules, field('response_format')),
		preferredProvider: rowNamed(field('model'), owner),
	};
	const tuning = {
		temperature: TUNING_OPTIONS.temperature.kind.read(field('temperature')),
		maxTokens: readLimit(request),
		// Half a JSON document may hold a whole value, which would pass for the answer.
		acceptsCut: !input.rules.requireJson,
	};
	const delivery = {
		stream: field('stream').boolean() ?? false,
		includeUsage: field('stream_options').group().field('include_usage').boolean() ?? false,
		parallelToolCalls: field('parallel_tool_calls').boolean() ?? true,
	};
	refuseUnsupported(request);
	refuseOversized(input, owner);
	const rows = owner.rows.map((row) => tuned(row, tuning));
	return { input, settings: { ...owner, rows }, ...delivery };
}
