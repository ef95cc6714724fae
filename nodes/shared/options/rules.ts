import { boolean, integer, json, lines, words } from './kinds';
import { option } from './option';

/** The phrases that the editor fills in. Saved workflows hold this list, so new ones go in refusalPhrases.ts. */
export const DEFAULT_REFUSALS = [
	'I cannot help with',
	"I can't help with",
	'I cannot help you with',
	"I can't help you with",
	'I cannot assist',
	"I can't assist",
	'I am unable to assist',
	"I'm unable to assist",
	"I'm not able to assist",
	'I am unable to help with',
	"I'm unable to help with",
	"I'm not able to help with",
	"I won't help with",
	'I cannot comply',
	"I can't comply",
	'I cannot fulfill',
	"I can't fulfill",
	'I must decline',
	'我无法协助',
	'我不能协助',
	'我無法協助',
	'お手伝いできません',
	'No puedo ayudar con',
	'No puedo ayudarte con',
	'Je ne peux pas vous aider',
	'Dabei kann ich nicht helfen',
];

export const RULES = {
	minChars: option(integer({ min: 0 }), {
		label: 'Minimum Characters',
		help: 'The shortest answer to accept',
		default: 1,
		policyKey: 'min_output_chars',
	}),
	maxChars: option(integer({ min: 1 }), {
		label: 'Maximum Characters',
		help: 'The longest answer to accept',
		initial: 10_000,
	}),
	requiredKeywords: option(lines, {
		label: 'Required Keywords',
		help: 'Words or phrases that must all appear, one a line',
		default: '',
	}),
	forbiddenKeywords: option(lines, {
		label: 'Forbidden Keywords',
		help: 'Words or phrases that must not appear, one a line',
		default: '',
	}),
	refusalKeywords: option(lines, {
		label: 'Refusal Keywords',
		help: 'Phrases that mark a refusal near the start, one a line, in place of the built-in ones; empty turns the check off',
		initial: DEFAULT_REFUSALS.join('\n'),
		// A bot that declines a topic, as its system message says, has answered.
		inChat: {
			default: '',
			initial: '',
			help: 'Phrases that mark a refusal near the start, one a line',
		},
		policyKey: 'refusal_keywords',
	}),
	requireJson: option(boolean, {
		label: 'Require JSON',
		help: 'Whether to ask for JSON and accept nothing else',
		default: false,
	}),
	requiredKeys: option(words, {
		label: 'Required Keys',
		help: 'Keys that the JSON answer must have at its top level',
		placeholder: 'e.g. summary, score',
		default: '',
	}),
	jsonSchema: option(json, {
		label: 'JSON Schema',
		help: 'A JSON Schema that the answer must satisfy: draft 7, 2019-09 or 2020-12',
	}),
	jsonExample: option(json, {
		label: 'JSON Example',
		help: 'A sample of the answer, whose keys are required, with their types or null; its values show the model the formats',
	}),
};
