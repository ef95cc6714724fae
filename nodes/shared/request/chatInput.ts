import { reuseOf } from '../chat/cacheMarks';
import { paragraphs, type Message, type Part, type Prompt, type Tool } from '../chat/conversation';
import type { Row } from '../chat/model';
import type { ResolvedRequest } from '../engine/request';
import type { Rules } from '../validation/rules';
import { InputError } from '../options/field';
import { LIMITS } from '../options/limits';
import type { RowSettings } from '../settings/rows';
import type { Settings } from '../settings/settings';

const MEGABYTE = 1024 * 1024;
/** The most that a person is kept waiting for a rate limit. */
const INTERACTIVE_WAIT_MS = 20_000;

export type RowFactory = (settings: RowSettings) => Row;

/** Makes rows whose model is loaded once, however many requests use it. */
export function rowFactory(load: (row: RowSettings) => ReturnType<Row['load']>): RowFactory {
	const models = new WeakMap<RowSettings, ReturnType<Row['load']>>();
	return (row) => ({
		...row,
		load() {
			const model = models.get(row) ?? load(row);
			models.set(row, model);
			return model;
		},
	});
}

/** What one request brings to the owner's settings. */
export interface ChatInput
	extends
		Pick<Prompt, 'markedSystem' | 'toolChoice' | 'params' | 'acceptsCut'>,
		Pick<ResolvedRequest, 'id' | 'onText' | 'showsDegraded' | 'showsStored'> {
	/** Whether a person waits for the answer. True if there is `onText`. */
	isInteractive?: boolean;
	/** Whether later requests are known to have the same system text. */
	isInBatch?: boolean;
	system?: string;
	messages: Message[];
	tools?: Tool[];
	/** In place of the owner's, which they include. */
	rules?: Rules;
	preferredProvider?: string;
	warnings?: string[];
}

export function refuseLargeAttachments(bytes: number): void {
	const limit = LIMITS.attachmentMegabytes;
	if (bytes <= limit * MEGABYTE) return;
	throw new InputError(`The attachments are over the limit of ${limit} MB.`);
}

const textBytes = (part: Part): number =>
	Buffer.byteLength('text' in part ? part.text : 'output' in part ? part.output : '');

const callBytes = (part: Part): number =>
	part.type === 'toolCall' ? Buffer.byteLength(JSON.stringify(part.input ?? {})) : 0;

const fileBytes = (part: Part): number =>
	part.type === 'file' ? Buffer.byteLength(part.base64, 'base64') : 0;

export function refuseOversized(input: ChatInput, { policy }: Settings): void {
	const { system = '', messages, tools = [] } = input;
	const total = (bytesOf: (part: Part) => number) =>
		messages.reduce((sum, { parts }) => parts.reduce((all, part) => all + bytesOf(part), sum), 0);

	const systemBytes = Buffer.byteLength(policy.systemPrompt ?? '') + Buffer.byteLength(system);
	const toolBytes =
		total(callBytes) +
		tools.reduce((sum, tool) => sum + Buffer.byteLength(JSON.stringify(tool)), 0);
	if (systemBytes + toolBytes + total(textBytes) > LIMITS.promptMegabytes * MEGABYTE) {
		throw new InputError(`"prompt" is over the limit of ${LIMITS.promptMegabytes} MB.`);
	}
	refuseLargeAttachments(total(fileBytes));
}

export function resolveRequest(
	input: ChatInput,
	settings: Settings,
	rowFor: RowFactory,
): ResolvedRequest {
	const {
		markedSystem,
		messages,
		tools = [],
		toolChoice,
		params,
		acceptsCut,
		rules = settings.rules,
		onText,
	} = input;
	const system = paragraphs([settings.policy.systemPrompt, input.system]);
	const toolsMark = tools.findLast(({ cacheMark }) => cacheMark)?.cacheMark;
	const prompt = {
		system,
		markedSystem,
		messages,
		tools,
		toolsMark,
		toolChoice,
		params,
		acceptsCut,
	};
	const reuse = reuseOf(prompt) ?? (input.isInBatch ? 'system' : undefined);
	return {
		rules,
		policy: settings.policy,
		prompt: settings.policy.promptCaching === 'off' ? prompt : { ...prompt, reuse },
		onText,
		longestWaitMs: (input.isInteractive ?? onText) ? INTERACTIVE_WAIT_MS : undefined,
		id: input.id,
		showsDegraded: input.showsDegraded,
		showsStored: input.showsStored,
		rows: settings.rows.map(rowFor),
		preferredRow: input.preferredProvider ?? settings.policy.preferredProvider,
	};
}
