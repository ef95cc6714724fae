import { quoted } from '../base/text';
import { fold } from '../validation/keywords';
import type { Rules } from '../validation/rules';
import { InputError, type Field, type Group } from '../options/field';
import { resolve, type Surface } from '../options/option';
import { DEFAULT_REFUSALS, RULES } from '../options/rules';
import { readExample } from './jsonExample';
import { readSchema } from './jsonSchema';
import { tidyKeywords } from './keywordList';
import type { PolicyDocument } from './policyJson';

const KEYWORD_RULE = /keywords$/i;
/** Rules that check nothing when empty. An empty `refusalKeywords` is how that check is turned off. */
const NEED_A_VALUE = Object.keys(RULES).filter(
	(key) => key !== 'refusalKeywords' && key !== 'requireJson',
);

interface Reading {
	/** Receives a sentence for each rule that probably does not do what was meant. */
	warnings?: string[];
	policy?: PolicyDocument;
}

export const snakeCase = (key: string) =>
	key.replace(/[A-Z]/g, (letter) => `_${letter.toLowerCase()}`);

/** Keys may have any case, since the owner writes camelCase and a caller snake_case. */
export function readRules(
	validation: Group,
	surface: Surface,
	{ warnings = [], policy }: Reading = {},
): Rules {
	const warn = (field: Field, problem: string) => warnings.push(`"${field.name}" ${problem}.`);
	const fieldOf = (key: string) => validation.fieldInAnyCase(key, snakeCase(key));
	const tidied = (key: string, field: Field) =>
		KEYWORD_RULE.test(key) ? tidyKeywords(field) : field;

	for (const field of NEED_A_VALUE.map(fieldOf)) {
		// In a node only an expression gives undefined. In a program it means "not given".
		if (field.isPresent && field.value === undefined && surface !== 'library') {
			field.fail(
				'has an expression that found nothing, so the answer could not be checked. Correct the field that it names. If the rule is optional, let it give null, as in {{ $json.field || null }}',
			);
		}
		if (field.isGiven && field.isBlank) {
			warn(field, 'is empty, so it checks nothing. Fill it in or remove it');
		}
	}
	const { jsonSchema, jsonExample, ...rules } = resolve(RULES, surface, {
		policy: policy && ((path) => tidied(path, policy.field(path))),
		written: (key) => tidied(key, fieldOf(key)),
	});

	const isGiven = (value: unknown) => value !== undefined && value !== null;
	const schemas = [
		...(isGiven(jsonSchema) ? [readSchema(fieldOf('jsonSchema'), jsonSchema)] : []),
		...(isGiven(jsonExample) ? [readExample(fieldOf('jsonExample'), jsonExample)] : []),
	];
	if (isGiven(jsonSchema) && schemas[0]?.text === '{}') {
		warn(fieldOf('jsonSchema'), 'is empty, so any JSON passes. Fill it in, or use "requireJson"');
	}
	const { refusalKeywords = [] } = rules;
	return {
		...rules,
		schemas,
		maxChars: rules.maxChars ?? Infinity,
		refusalKeywords,
		defaultRefusals: rules.refusalKeywords === undefined,
		prefilledRefusals: DEFAULT_REFUSALS.every((phrase) => refusalKeywords.includes(phrase)),
		requireJson: rules.requireJson || rules.requiredKeys.length + schemas.length > 0,
	};
}

/** Refuses rules that contradict each other, since every row would be paid and none could pass. */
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
