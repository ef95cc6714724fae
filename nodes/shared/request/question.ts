import { isObject } from '../base/json';
import type { AnswerFormat, Question } from '../protocols/server';
import { readSchema } from '../settings/jsonSchema';
import type { Settings } from '../settings/settings';
import type { Rules, Validate } from '../validation/rules';
import type { ChatInput } from './chatInput';

/** The model that stands for the whole chain. */
export const CHAIN = 'chain';

/** A row's name, or else its model. Clients insist on some model, so any other means the chain. */
function rowNamed(model: string, { rows }: Settings): string | undefined {
	if (model === CHAIN) return undefined;
	const isLike = (word: string) => word.toLowerCase() === model.toLowerCase();
	const row =
		rows.find(({ name }) => name === model) ??
		rows.find(({ name }) => isLike(name)) ??
		rowWithModel(rows.filter((one) => isLike(one.model)));
	return row?.name;
}

/** Rows that share a model and have weights must go on sharing its load, so none is preferred. */
const rowWithModel = ([first, second]: Settings['rows']) =>
	first?.weight !== undefined && second?.weight !== undefined ? undefined : first;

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
export function inputFor(question: Question, settings: Settings, rules = settings.rules) {
	const { format, model = CHAIN, ...prompt } = question;
	return {
		...prompt,
		rules: withFormat(rules, format),
		preferredProvider: rowNamed(model, settings),
	} satisfies ChatInput;
}
