import type { IExecuteFunctions } from 'n8n-workflow';
import { inTurn } from '../shared/base/inTurn';
import { isQuestion, textMessage } from '../shared/chat/conversation';
import type { Result } from '../shared/engine/result';
import { parameter } from '../shared/n8n/parameters';
import { refuseOversized, type ChatInput } from '../shared/request/chatInput';
import { invalidResult, readRequest } from '../shared/request/jsonRequest';
import type { Settings } from '../shared/settings/settings';
import { readAttachments, type Attachment } from './attachments';
import { isTool } from './tool';

/** An item that has been checked, and costs nothing until it is run. */
export interface Task {
	settings: Settings;
	loadInput: () => Promise<ChatInput>;
}

/** Whether an empty prompt is a fault of the item or of the agent, and not a field left blank. */
function isPromptFromOutside(context: IExecuteFunctions): boolean {
	const { prompt } = context.getNode().parameters;
	const isExpression = typeof prompt === 'string' && prompt.startsWith('=');
	return isTool(context) || isExpression;
}

function readFields(context: IExecuteFunctions, itemIndex: number): ChatInput | Result {
	const prompt = parameter(context, 'prompt', itemIndex);
	if (prompt.isBlank && isPromptFromOutside(context)) {
		return invalidResult('"prompt" is empty for this item, so there was nothing to ask.');
	}
	const text = typeof prompt.value === 'number' ? String(prompt.value) : prompt.text();
	return { messages: [textMessage('user', text ?? prompt.fail('is empty. Write what to ask'))] };
}

/** Files go before the last question's text, where the vendors say that they work best. */
function withAttachments(input: ChatInput, attachments: Attachment[]): ChatInput {
	const at = input.messages.findLastIndex(isQuestion);
	const last = input.messages[at];
	if (!last || attachments.length === 0) return input;
	const parts = [...attachments, ...last.parts];
	return { ...input, messages: input.messages.with(at, { ...last, parts }) };
}

/** A caller's mistake is a result, the 400. The owner's mistake is thrown. */
export async function checkItem(
	context: IExecuteFunctions,
	itemIndex: number,
	settings: Settings,
): Promise<Task | Result> {
	const input =
		parameter(context, 'inputMode', itemIndex).value === 'request'
			? await inTurn(() => readRequest(parameter(context, 'request', itemIndex).value, settings))
			: readFields(context, itemIndex);
	if ('status' in input) return input;

	// Files are read again when the item's turn comes, so that a batch never holds them all.
	const loadInput = async () =>
		withAttachments(input, await readAttachments(context, itemIndex, settings.policy));
	refuseOversized(await loadInput(), settings);
	return { settings, loadInput };
}
