import { isDeeperThan, isObject } from '../base/json';
import { quoted } from '../base/text';
import { fold } from '../engine/validation/keywords';
import type { Rules } from '../engine/validation/rules';
import { compileSchema, type Schema } from '../engine/validation/schema';
import { DEFAULTS, LIMITS } from './defaults';
import { InputError, type Field, type Group } from '../options/field';

const ONE_A_LINE = { commas: false };

function readSchema(field: Field): Schema[] {
	const { schemaKilobytes, schemaLevels } = LIMITS;
	const document = field.json();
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
export function readRules(
	validation: Group,
	policy: { minChars?: number; refusals?: string[] } = {},
): Rules {
	const field = (key: string) => validation.field(key, snakeCase(key));
	const minChars = field('minChars').number({ min: 0, whole: true });
	const ownRefusals = field('refusalKeywords').words(ONE_A_LINE);
	const refusals = policy.refusals ?? ownRefusals;
	const requiredKeys = field('requiredKeys').words() ?? [];
	const schemas = readSchema(field('jsonSchema'));
	return {
		minChars: policy.minChars ?? minChars ?? DEFAULTS.minChars,
		maxChars: field('maxChars').number({ min: 1, whole: true }) ?? Infinity,
		requiredKeywords: field('requiredKeywords').words(ONE_A_LINE) ?? [],
		forbiddenKeywords: field('forbiddenKeywords').words(ONE_A_LINE) ?? [],
		refusalKeywords: refusals ?? [],
		defaultRefusals: refusals === undefined,
		requireJson: field('requireJson').boolean() || requiredKeys.length + schemas.length > 0,
		requiredKeys,
		schemas,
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
