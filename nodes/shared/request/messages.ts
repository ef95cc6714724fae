import { asArray, asObject, isObject } from '../base/json';
import { isQuestion, paragraphs, type Message, type Part } from '../chat/conversation';
import { Field, InputError, type Group } from '../options/field';
import { LIMITS } from '../options/limits';
import { readParts, readText, textParts } from './content';
import { ToolTurns } from './toolTurns';

export interface Conversation {
	system: string;
	messages: Message[];
}

const ROLES = {
	user: 'user',
	assistant: 'assistant',
	system: 'system',
	developer: 'system',
	human: 'user',
	ai: 'assistant',
	model: 'assistant',
	tool: 'tool',
} as const;

const ROLE_NAMES = Object.keys(ROLES) as Array<keyof typeof ROLES>;

const isResult = ({ parts }: Message) => parts[0]?.type === 'toolResult';

/** Takes the turns in order. One that is empty is left out, as vendors refuse it. */
class ConversationReader {
	private readonly system: string[] = [];
	private readonly messages: Message[] = [];
	private readonly tools = new ToolTurns();

	add(turn: Group): void {
		const field = turn.field('role');
		const written = field.oneOf(ROLE_NAMES);
		const role = ROLES[written ?? field.fail('is missing')];
		if (role === 'tool') return this.addResult(turn);

		const content = turn.field('content');
		if (role === 'assistant') return this.addAnswer(content, turn);
		if (!content.isGiven) content.fail('is missing');
		if (role === 'system') this.system.push(readText(content));
		else this.addParts(role, readParts(content));
	}

	finish(): Conversation {
		this.tools.refuseUnanswered();
		// Reasoning is tied to all that came before it, which a caller may trim. Only this loop needs it.
		const loopStart = this.messages.findLastIndex(isQuestion);
		for (const message of this.messages.slice(0, loopStart + 1)) message.native &&= undefined;
		return { system: paragraphs(this.system), messages: this.messages };
	}

	private addParts(role: Message['role'], parts: Part[]): void {
		if (parts.length === 0) return;
		this.tools.refuseUnanswered();
		this.messages.push({ role, parts });
	}

	private addAnswer(content: Field, turn: Group): void {
		const source = turn.field('tool_calls', 'toolCalls');
		const calls = this.tools.readCalls(source);
		if (calls.length === 0) return this.addParts('assistant', textParts(readText(content)));
		this.tools.refuseUnanswered();
		this.messages.push(this.tools.call(readText(content), calls, source));
	}

	private addResult(turn: Group): void {
		const result = this.tools.answer(turn);
		const last = this.messages.at(-1);
		if (last && isResult(last)) last.parts.push(result);
		else this.messages.push({ role: 'user', parts: [result] });
	}
}

function refuseTooMany(turns: unknown[], field: Field, most: number): void {
	const inside = (turn: unknown) => {
		const { content, tool_calls: calls, role } = asObject(turn);
		return asArray(calls).length + (role === 'tool' ? 0 : asArray(content).length);
	};
	const total = () => turns.reduce((sum: number, turn) => sum + inside(turn), turns.length);
	if (turns.length <= most && total() <= most) return;
	field.fail(`is over the limit of ${most} turns and parts`);
}

/** OpenAI's `messages`.  */
export function readMessages(field: Field): Conversation {
	const turns = field.json() ?? [];
	if (!Array.isArray(turns)) return field.fail('must be a list of { role, content }');
	refuseTooMany(turns, field, LIMITS.turns);
	field.refuseHuge(turns);

	const reader = new ConversationReader();
	turns.forEach((value: unknown, index) => {
		const turn = new Field(`${field.name}[${index}]`, value);
		if (!isObject(value)) turn.fail('must be an object with a role and content');
		reader.add(turn.group());
	});
	return reader.finish();
}

export function refuseWrongEnding({ messages }: Conversation): void {
	if (messages.at(-1)?.role === 'user') return;
	throw new InputError(
		'"messages" must end with a turn of the user: current models refuse any other.',
	);
}
