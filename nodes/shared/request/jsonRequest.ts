import { randomUUID } from 'node:crypto';
import { paragraphs, textMessage, type Conversation } from '../chat/conversation';
import { resultOf, type Result } from '../engine/result';
import { tighten } from '../validation/rules';
import { Field, Group, InputError } from '../options/field';
import { refuseOversized, type ChatInput } from './chatInput';
import { readQuestion, refuseUnlessNeutral } from '../protocols/completions/readRequest';
import { PARAM_NAMES } from '../protocols/completions/request';
import { refuseWrongEnding } from '../protocols/inbound/conversation';
import { readRowName } from '../settings/rowNames';
import { readRules, refuseImpossible, snakeCase } from '../settings/rules';
import type { Settings } from '../settings/settings';
import { CHAIN, inputFor } from './question';
import { refuseStrayKeys } from './strayKeys';
import type { ParamNames } from '../protocols/protocol';

/** OpenAI's names, and those of other APIs that can mean nothing else. */
const NAMES: ParamNames = {
	...PARAM_NAMES,
	maxTokens: ['max_tokens', 'max_completion_tokens', 'max_output_tokens'],
	stop: ['stop', 'stop_sequences'],
};
const SYSTEM_KEYS = ['system_prompt', 'system_message', 'system'];

/** `stream` may only be false here, since the result is one item. */
const NEUTRAL = { stream: false };

const MODEL_IGNORED = `"model" is not the name or the model of a row, so the rows were tried in the chain's order.`;

/** A request's `messages`, or else its `prompt`, under its system text. */
function readConversation(request: Group, listed: Conversation): Conversation {
	const prompt = request.fieldInAnyCase('prompt').text();
	const texts = SYSTEM_KEYS.map((key) => request.fieldInAnyCase(key).text());
	const system = paragraphs([...new Set(texts), listed.system]);

	if (listed.messages.length > 0) {
		if (prompt !== undefined) throw new InputError('Send "prompt" or "messages", not both.');
		refuseWrongEnding(listed);
		return { system, messages: listed.messages };
	}
	if (prompt !== undefined) return { system, messages: [textMessage('user', prompt)] };
	throw new InputError('"prompt" is missing. Send a "prompt", or "messages".');
}

/** Read as a form, which is what `curl -d` says it sends, JSON becomes the name of a field. */
function refuseJsonSentAsForm(request: Group): void {
	if (request.has('prompt') || !request.keys().some((key) => /^\W{0,8}\{/.test(key))) return;
	throw new InputError(
		'"prompt" is missing, because the JSON body was sent as a form. Add the header "Content-Type: application/json".',
	);
}

function readAddedRules(field: Field, { rules: owner, surface }: Settings, warnings: string[]) {
	if (field.isBlank) return owner;
	const validation = field.group();
	const rules = tighten(owner, readRules(validation, surface, { warnings }));
	refuseImpossible(rules, snakeCase);
	for (const { name } of validation.unknownFields()) {
		warnings.push(`"${name}" is not a known rule and was ignored.`);
	}
	return rules;
}

function readInput(body: unknown, settings: Settings): ChatInput {
	const request = new Group(new Field('request', body).object() ?? {});
	refuseJsonSentAsForm(request);

	const question = readQuestion(request, NAMES);
	const conversation = readConversation(request, question);
	const warnings: string[] = [];
	const rules = readAddedRules(request.fieldInAnyCase('validation'), settings, warnings);
	const preferred = readRowName(request.fieldInAnyCase('preferred_provider'), settings.rows);
	refuseUnlessNeutral(request, NEUTRAL);
	refuseStrayKeys(request);

	const input = inputFor({ ...question, ...conversation }, settings, rules);
	const preferredProvider = preferred ?? input.preferredProvider;
	if (question.model && question.model !== CHAIN && !preferredProvider)
		warnings.push(MODEL_IGNORED);
	return { ...input, preferredProvider, warnings };
}

export const invalidResult = (message: string): Result =>
	resultOf('invalid', { output: message, request_id: randomUUID() });

/** What a caller sent, added to the owner's settings; or the 400. */
export function readRequest(body: unknown, settings: Settings): ChatInput | Result {
	try {
		const input = readInput(body, settings);
		refuseOversized(input, settings);
		return input;
	} catch (error) {
		if (error instanceof InputError) return invalidResult(error.message);
		throw error;
	}
}
