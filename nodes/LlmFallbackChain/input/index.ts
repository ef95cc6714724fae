import type { IExecuteFunctions } from 'n8n-workflow';
import { digest } from '../../shared/base/digest';
import { yieldIfBusy } from '../../shared/base/yieldIfBusy';
import { asObject } from '../../shared/base/json';
import { isQuestion, textMessage } from '../../shared/chat/conversation';
import type { Result } from '../../shared/engine/result';
import { nodeOf } from '../../shared/n8n/context';
import { isExpression } from '../../shared/n8n/expressions';
import { withLabels } from '../../shared/n8n/labels';
import { Field, InputError } from '../../shared/options/field';
import { refuseOversized, type ChatInput } from '../../shared/request/chatInput';
import { invalidResult, readRequest } from '../../shared/request/jsonRequest';
import type { Settings } from '../../shared/settings/settings';
import { attachedFields, readAttachments, type Attachment } from './attachments';
import type { ItemParameters } from './itemParameters';
import { asText, checkTemplate } from './template';
import { isTool } from '../tool';

/** An item that has been checked, and costs nothing until it is run. */
export interface Task {
	settings: Settings;
	/** The same for items that have the same system text. */
	systemKey: string;
	loadInput: () => Promise<ChatInput>;
}

/** The 400 for an item whose own data is at fault. */
export const invalidItem = (context: IExecuteFunctions, { message }: Error): Result =>
	invalidResult(withLabels(message, nodeOf(context)));

const hasAttachments = (
	context: IExecuteFunctions,
	itemIndex: number,
	{ policy }: Settings,
): boolean => attachedFields(context, itemIndex, policy).length > 0;

/** A Prompt field left blank is the owner's mistake, unless an agent fills it in. */
function refuseBlankField(context: IExecuteFunctions): void {
	const { inputMode, prompt } = nodeOf(context).parameters;
	const field = new Field('prompt', prompt);
	if (inputMode === 'request' || isTool(context) || !field.isBlank) return;
	field.fail('is empty. Write what to ask');
}

function readPrompt(
	context: IExecuteFunctions,
	itemIndex: number,
	{ settings, question }: ItemParameters,
): ChatInput {
	const typed = nodeOf(context).parameters.prompt;
	const { name, value } = question;
	const hasFiles = hasAttachments(context, itemIndex, settings);
	const warnings = checkTemplate(context, itemIndex, { name, typed, value }, hasFiles);

	// A cell that holds 12 or true is text too.
	const prompt = new Field(name, asText(value));
	const text = prompt.text();
	if (text !== undefined) return { messages: [textMessage('user', text)], warnings };
	if (hasFiles && isExpression(typed)) return { messages: [{ role: 'user', parts: [] }], warnings };
	return prompt.fail('is empty for this item, so there was nothing to ask');
}

function checkSystemPrompt(context: IExecuteFunctions, itemIndex: number, settings: Settings) {
	const name = 'systemPrompt';
	const typed = asObject(nodeOf(context).parameters.options)[name];
	const template = { name, typed, value: settings.policy.systemPrompt };
	return checkTemplate(context, itemIndex, template, hasAttachments(context, itemIndex, settings));
}

/** Files go before the last question's text, where the vendors say that they work best. */
function withAttachments(input: ChatInput, attachments: Attachment[]): ChatInput {
	const at = input.messages.findLastIndex(isQuestion);
	const last = input.messages[at];
	if (!last || attachments.length === 0) return input;
	const parts = [...attachments, ...last.parts];
	return { ...input, messages: input.messages.with(at, { ...last, parts }) };
}

async function readItem(
	context: IExecuteFunctions,
	itemIndex: number,
	parameters: ItemParameters,
): Promise<Task | Result> {
	const { settings, question } = parameters;
	const input =
		question.name === 'request'
			? await yieldIfBusy(() => readRequest(question.value, settings))
			: readPrompt(context, itemIndex, parameters);
	if ('status' in input) return input;
	const warnings = [
		...(input.warnings ?? []),
		...checkSystemPrompt(context, itemIndex, settings),
	].map((warning) => withLabels(warning, nodeOf(context)));

	// Files are read again when the item's turn comes, so that a batch never holds them all.
	const loadInput = async (): Promise<ChatInput> => {
		const files = await readAttachments(context, itemIndex, settings.policy);
		const whole = withAttachments(input, files.attachments);
		return { ...whole, warnings: [...warnings, ...files.warnings] };
	};
	refuseOversized(await loadInput(), settings);
	const systemKey = digest([settings.policy.systemPrompt, input.system]);
	return { settings, systemKey, loadInput };
}

/** What is wrong with the item's own data is a result, the 400. The owner's mistake is thrown. */
export async function checkItem(
	context: IExecuteFunctions,
	itemIndex: number,
	parameters: ItemParameters,
): Promise<Task | Result> {
	refuseBlankField(context);
	return readItem(context, itemIndex, parameters).catch((error: unknown) => {
		if (error instanceof InputError) return invalidItem(context, error);
		throw error;
	});
}
