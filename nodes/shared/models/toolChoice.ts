import { paragraphs, type Prompt } from '../chat/conversation';
import type { Failure } from '../chat/failures';
import type { Reply } from '../chat/model';

type ToolChoice = NonNullable<Prompt['toolChoice']>;

/** Vendors refuse a choice that comes without tools. */
export const toolChoiceOf = ({ tools, toolChoice }: Prompt): ToolChoice | undefined =>
	tools.length > 0 ? toolChoice : undefined;

function inWords(choice: ToolChoice): string {
	if (choice === 'none') return 'Answer in text, and call no tool.';
	return `Answer by calling ${choice === 'required' ? 'a tool' : `the tool "${choice.name}"`}.`;
}

/** For a model that refuses the parameter, as several that reason do. */
export const withToolChoiceInWords = (prompt: Prompt, choice: ToolChoice): Prompt => ({
	...prompt,
	toolChoice: undefined,
	system: paragraphs([prompt.system, inWords(choice)]),
});

function follows(choice: ToolChoice, { toolCalls }: Reply): boolean {
	if (choice === 'none') return toolCalls.length === 0;
	const isWanted = ({ name }: { name: string }) => choice === 'required' || name === choice.name;
	return toolCalls.length > 0 && toolCalls.every(isWanted);
}

/** Some servers take the parameter and ignore it, so the reply is checked. */
export function brokenToolChoice(prompt: Prompt, reply: Reply): Failure | undefined {
	const choice = toolChoiceOf(prompt);
	if (!choice || reply.isCut || follows(choice, reply)) return undefined;
	return {
		reason: 'schema_mismatch',
		message: "The model did not follow the request's tool_choice.",
		correction: inWords(choice),
	};
}
