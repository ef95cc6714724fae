import { randomUUID } from 'node:crypto';
import { paragraphs, textMessage } from '../chat/conversation';
import { resultOf, type Result } from '../engine/result';
import { tighten } from '../validation/rules';

import { Field, Group, InputError } from '../options/field';
import { refuseOversized, type ChatInput } from './chatInput';
import { readMessages, refuseWrongEnding, type Conversation } from './messages';
import { readRowName } from '../settings/rowNames';
import { readRules, refuseImpossible, snakeCase } from '../settings/rules';
import type { Settings } from '../settings/settings';
import { readTools } from './tools';

function readConversation(request: Group): Conversation {
	const field = (key: string) => request.fieldInAnyCase(key);
	const prompt = field('prompt').text();
	const turns = readMessages(field('messages'));
	const system = paragraphs([field('system').text(), turns.system]);

	if (turns.messages.length > 0) {
		if (prompt !== undefined) throw new InputError('Send "prompt" or "messages", not both.');
		refuseWrongEnding(turns);
		return { ...turns, system };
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

	const warnings: string[] = [];

	return {
		...readConversation(request),
		...readTools(request),
		rules: readAddedRules(request.fieldInAnyCase('validation'), settings, warnings),
		preferredProvider: readRowName(request.fieldInAnyCase('preferred_provider'), settings.rows),
		warnings,
	};
}

export const invalidResult = (message: string): Result =>
	resultOf('invalid', { output: message, request_id: randomUUID() });

/** What a caller sent, added to the owner's settings; or the 400. Other keys have no effect. */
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
