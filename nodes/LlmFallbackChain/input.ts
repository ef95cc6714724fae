import type { IExecuteFunctions } from 'n8n-workflow';
import { textMessage, type FilePart } from '../shared/engine/conversation';
import type { Result } from '../shared/engine/result';
import { parameter, type NodeSettings } from '../shared/n8n/parameters';
import { refuseOversized, type Question } from '../shared/settings/job';
import { readRequest } from '../shared/settings/request';
import { checkAttachments } from './attachments';

/** An item that has been checked, and costs nothing until it is run. */
export interface Task {
	settings: NodeSettings;
	loadQuestion(): Promise<Question>;
}

function readFields(
	context: IExecuteFunctions,
	itemIndex: number,
	settings: NodeSettings,
): Question {
	const prompt = parameter(context, 'prompt', itemIndex);
	const text = typeof prompt.value === 'number' ? String(prompt.value) : prompt.text();
	const question = {
		messages: [textMessage('user', text ?? prompt.fail('is empty. Write what to ask'))],
	};
	refuseOversized(question, settings);
	return question;
}

/** Files go before the last turn's text, where the vendors say that they work best. */
function withFiles(question: Question, files: FilePart[]): Question {
	const last = question.messages.at(-1);
	if (!last || files.length === 0) return question;
	return {
		...question,
		messages: question.messages.with(-1, { ...last, parts: [...files, ...last.parts] }),
	};
}

/** A caller's mistake is a result, the 400. The owner's mistake is thrown. */
export async function checkItem(
	context: IExecuteFunctions,
	itemIndex: number,
	settings: NodeSettings,
): Promise<Task | Result> {
	const question =
		parameter(context, 'inputMode', itemIndex).value === 'request'
			? readRequest(parameter(context, 'request', itemIndex).value, settings)
			: readFields(context, itemIndex, settings);
	if ('status' in question) return question;

	const loadFiles = await checkAttachments(context, itemIndex, settings.binaryProperties);
	return { settings, loadQuestion: async () => withFiles(question, await loadFiles()) };
}
