import { isDeeperThan, isObject } from '../base/json';
import { quoted } from '../base/text';
import { fold } from '../engine/validation/keywords';
import type { Rules } from '../engine/validation/rules';
import { compileSchema, type Schema } from '../engine/validation/schema';
import { InputError, type Field, type Group } from '../options/field';
import { LIMITS } from '../options/limits';
import { resolve, type Edition } from '../options/option';
import { RULES } from '../options/rules';
import type { PolicyDocument } from './policyJson';

function readSchema(field: Field, document: unknown): Schema[] {
	const { schemaKilobytes, schemaLevels } = LIMITS;
	if (document === undefined || document === null) return [];
	if (!isObject(document) && document !== true)
		field.fail('must be a JSON Schema, which is an object');
	if (isDeeperThan(schemaLevels, document))
		field.fail(`is over the limit of ${schemaLevels} levels`);

	const text = JSON.stringify(document);
	if (Buffer.byteLength(text) > schemaKilobytes * 1024) {
		field.fail(`is over the limit of ${schemaKilobytes} KB`);
	}
	const schema = compileSchema(text);
	return 'problem' in schema
		? field.fail(`is not a usable JSON Schema: ${schema.problem}`)
		: [schema];
}

export const snakeCase = (key: string) =>
	key.replace(/[A-Z]/g, (letter) => `_${letter.toLowerCase()}`);

/** The owner writes camelCase and a caller snake_case, but neither is refused the other's. */
export function readRules(validation: Group, edition: Edition, policy?: PolicyDocument): Rules {
	const written = (key: string) => validation.field(key, snakeCase(key));
	const { jsonSchema, ...rules } = resolve(RULES, edition, { written, policy: policy?.field });
	const schemas = readSchema(written('jsonSchema'), jsonSchema);
	return {
		...rules,
		schemas,
		maxChars: rules.maxChars ?? Infinity,
		refusalKeywords: rules.refusalKeywords ?? [],
		defaultRefusals: rules.refusalKeywords === undefined,
		requireJson: rules.requireJson || rules.requiredKeys.length + schemas.length > 0,
	};
}

/** Every row would be paid, and none could pass. */
export function refuseImpossible(rules: Rules, spell: (key: string) => string): void {
	const { minChars, maxChars, requiredKeywords, forbiddenKeywords } = rules;
	const refuse = (one: string, other: string, detail: string) => {
		const [first, second] = [one, other].map((key) => `"validation.${spell(key)}"`);
		throw new InputError(`No answer can meet both ${first} and ${second}: ${detail}.`);
	};
	if (minChars > maxChars) refuse('minChars', 'maxChars', `${minChars} is more than ${maxChars}`);
	const forbidden = new Set(forbiddenKeywords.map(fold));
	const inBoth = requiredKeywords.find((keyword) => forbidden.has(fold(keyword)));
	if (inBoth) refuse('requiredKeywords', 'forbiddenKeywords', `${quoted([inBoth])} is in both`);
}
