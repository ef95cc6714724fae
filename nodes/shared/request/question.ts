import { isObject } from '../base/json';
import type { Conversation } from '../chat/conversation';
import type { AnswerFormat, Question } from '../protocols/server';
import { readSchema } from '../settings/jsonSchema';
import type { Settings } from '../settings/settings';
import type { Rules, Validate } from '../validation/rules';
import type { ChatInput } from './chatInput';

/** The model that stands for the whole chain. */
export const CHAIN = 'chain';

/** Clients insist on some model's name, so any but a row's means the chain. */
function rowNamed(model: string, { rows }: Settings): string | undefined {
	const names = model === CHAIN ? [] : rows.map(({ name }) => name);
	return (
		names.find((name) => name === model) ??
		names.find((name) => name.toLowerCase() === model.toLowerCase())
	);
}

/** The rules, with the caller's format as one more. */
function withFormat(rules: Rules, format?: AnswerFormat): Rules {
	if (!format) return rules;
	if (format.type === 'schema') {
		const schemas = [...rules.schemas, readSchema(format.field, format.schema)];
		return { ...rules, requireJson: true, schemas };
	}
	const validate: Validate = (answer) =>
		isObject(answer.parsed) ? rules.validate?.(answer) : 'It must be a JSON object.';
	return { ...rules, requireJson: true, validate };
}

/** A caller's question in the chain's terms. */
export function inputFor(
	question: Question & Conversation,
	settings: Settings,
	rules = settings.rules,
) {
	const {
		system,
		markedSystem,
		messages,
		tools,
		toolChoice,
		params,
		format,
		model = CHAIN,
	} = question;
	return {
		system,
		markedSystem,
		messages,
		tools,
		toolChoice,
		params,
		rules: withFormat(rules, format),
		preferredProvider: rowNamed(model, settings),
	} satisfies ChatInput;
}
