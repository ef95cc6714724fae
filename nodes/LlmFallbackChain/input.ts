import type { IExecuteFunctions } from 'n8n-workflow';
import { isQuestion, textMessage, type FilePart } from '../shared/engine/conversation';
import type { Result } from '../shared/engine/result';
import { parameter } from '../shared/n8n/parameters';
import { refuseOversized, type ChatInput } from '../shared/settings/chatInput';
import { readRequest } from '../shared/settings/request';
import type { Settings } from '../shared/settings/settings';
import { checkAttachments } from './attachments';

/** An item that has been checked, and costs nothing until it is run. */
export interface Task {
	settings: Settings;
	loadInput(): Promise<ChatInput>;
}

function readFields(context: IExecuteFunctions, itemIndex: number, settings: Settings): ChatInput {
	const prompt = parameter(context, 'prompt', itemIndex);
	const text = typeof prompt.value === 'number' ? String(prompt.value) : prompt.text();
	const input = {
		messages: [textMessage('user', text ?? prompt.fail('is empty. Write what to ask'))],
	};
	refuseOversized(input, settings);
	return input;
}

/** Files go before the last question's text, where the vendors say that they work best. */
function withFiles(input: ChatInput, files: FilePart[]): ChatInput {
	const at = input.messages.findLastIndex(isQuestion);
	const last = input.messages[at];
	if (!last || files.length === 0) return input;
	return {
		...input,
		messages: input.messages.with(at, { ...last, parts: [...files, ...last.parts] }),
	};
}

/** A caller's mistake is a result, the 400. The owner's mistake is thrown. */
export async function checkItem(
	context: IExecuteFunctions,
	itemIndex: number,
	settings: Settings,
): Promise<Task | Result> {
	const input =
		parameter(context, 'inputMode', itemIndex).value === 'request'
			? readRequest(parameter(context, 'request', itemIndex).value, settings)
			: readFields(context, itemIndex, settings);
	if ('status' in input) return input;

	const loadFiles = await checkAttachments(context, itemIndex, settings.policy.binaryProperties);
	return { settings, loadInput: async () => withFiles(input, await loadFiles()) };
}
