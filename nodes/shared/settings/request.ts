import { randomUUID } from 'node:crypto';
import { asObject, isObject } from '../base/json';
import { paragraphs, textMessage, type Message } from '../engine/conversation';
import { resultOf, type Result } from '../engine/result';
import { tighten } from '../engine/validation/rules';
import { Field, Group, InputError } from '../options/field';
import { refuseOversized, type ChatInput } from './chatInput';
import { readRules, refuseImpossible, snakeCase } from './rules';
import type { Settings } from './settings';

const ROLES = {
	user: 'user',
	assistant: 'assistant',
	system: 'system',
	developer: 'system',
	human: 'user',
	ai: 'assistant',
	model: 'assistant',
} as const;

const ROLE_NAMES = Object.keys(ROLES) as Array<keyof typeof ROLES>;

function readContent(content: Field): string {
	if (!Array.isArray(content.value)) return content.text() ?? '';
	return paragraphs(
		content.value.map((part: unknown) => {
			const text = isObject(part) ? part.text : part;
			return typeof text === 'string' ? text : content.fail('may hold text only');
		}),
	);
}

function readTurns(messages: Field) {
	const turns = messages.json() ?? [];
	if (!Array.isArray(turns)) return messages.fail('must be a list of { role, content }');
	return turns
		.map((turn: unknown, index) => {
			const name = `${messages.name}[${index}]`;
			if (!isObject(turn)) new Field(name, turn).fail('must be an object with a role and content');
			const [role, content] = ['role', 'content'].map(
				(key) => new Field(`${name}.${key}`, asObject(turn)[key]),
			) as [Field, Field];
			if (!content.isGiven) content.fail('is missing');
			return {
				role: ROLES[role.oneOf(ROLE_NAMES) ?? role.fail('is missing')],
				text: readContent(content),
			};
		})
		.filter(({ text }) => text !== '');
}

function readConversation(request: Group): { system: string; messages: Message[] } {
	const prompt = request.field('prompt').text();
	const turns = readTurns(request.field('messages'));
	const messages = turns.flatMap(({ role, text }) =>
		role === 'system' ? [] : textMessage(role, text),
	);
	const systemTurns = turns.filter(({ role }) => role === 'system').map(({ text }) => text);
	const system = paragraphs([request.field('system').text(), ...systemTurns]);

	if (prompt !== undefined) {
		if (messages.length > 0) throw new InputError('Send "prompt" or "messages", not both.');
		return { system, messages: [textMessage('user', prompt)] };
	}
	if (messages.length === 0)
		throw new InputError('"prompt" is missing. Send a "prompt", or "messages".');
	if (messages.at(-1)?.role !== 'user') {
		throw new InputError(
			'"messages" must end with a turn of the user: current models refuse any other.',
		);
	}
	return { system, messages };
}

/** Read as a form, which is what `curl -d` says it sends, JSON becomes the name of a field. */
function refuseJsonSentAsForm(request: Group): void {
	if (request.has('prompt') || !request.keys().some((key) => /^\W{0,8}\{/.test(key))) return;
	throw new InputError(
		'"prompt" is missing, because the JSON body was sent as a form. Add the header "Content-Type: application/json".',
	);
}

function readAddedRules(
	field: Field,
	{ rules: owner, edition }: Settings,
): Pick<ChatInput, 'rules' | 'warnings'> {
	if (field.isBlank) return { rules: owner, warnings: [] };
	const validation = field.group();
	const warnings: string[] = [];
	const rules = tighten(owner, readRules(validation, edition, { warnings }));
	refuseImpossible(rules, snakeCase);
	for (const { name } of validation.unknownFields()) {
		warnings.push(`"${name}" is not a known rule and was ignored.`);
	}
	return { rules, warnings };
}

function readInput(body: unknown, settings: Settings): ChatInput {
	const request = new Group(new Field('request', body).object() ?? {});
	refuseJsonSentAsForm(request);
	const { system, messages } = readConversation(request);
	const { rules, warnings } = readAddedRules(request.field('validation'), settings);
	const rowNames = settings.rows.map((row) => row.name);
	const preferred = request.field('preferred_provider', 'preferredProvider');
	return { system, messages, rules, warnings, preferredProvider: preferred.oneOf(rowNames) };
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
