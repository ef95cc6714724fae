import { getOrMake, sumBy } from '../base/collections';
import { MOST_BYTES_PER_CHARACTER } from '../base/text';
import { lastMarkOn, reuseOf } from '../chat/cacheMarks';
import { paragraphs, partsIn, partsOf, wordsIn } from '../chat/conversation';
import type { Message, Prompt, Tool } from '../chat/conversation';
import type { Row } from '../chat/model';
import type { ResolvedRequest } from '../engine/resolvedRequest';
import type { Rules } from '../validation/rules';
import { InputError } from '../options/field';
import { LIMITS } from '../options/limits';
import type { RowSettings } from '../settings/rows';
import type { Settings } from '../settings/settings';

const MEGABYTE = 1024 * 1024;
/** The most that a person is kept waiting for a rate limit. */
const INTERACTIVE_WAIT_MS = 20_000;

type RowFactory = (settings: RowSettings) => Row;

/** Makes rows whose model is loaded once, however many requests use it. */
export function rowFactory(load: (row: RowSettings) => ReturnType<Row['load']>): RowFactory {
	const rows = new WeakMap<RowSettings, Row>();
	return (row) =>
		getOrMake(rows, row, () => {
			let model: ReturnType<Row['load']> | undefined;
			return { ...row, load: () => (model ??= load(row)) };
		});
}

/** What one request brings to the owner's settings. */
export interface ChatInput
	extends
		Pick<Prompt, 'markedSystem' | 'toolChoice' | 'params' | 'acceptsCut'>,
		Pick<ResolvedRequest, 'id' | 'onText'> {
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

/** Counting bytes reads all the text, so it is done only where the length leaves a doubt. */
const hasMoreBytesThan = (most: number, texts: string[]): boolean =>
	sumBy(texts, ({ length }) => length) * MOST_BYTES_PER_CHARACTER > most &&
	sumBy(texts, (text) => Buffer.byteLength(text)) > most;

export function refuseOversized(input: ChatInput, { policy }: Settings): void {
	const { system = '', messages, tools = [] } = input;
	const parts = partsIn(messages);
	const toolsText = tools.length > 0 ? JSON.stringify(tools) : '';
	const texts = [policy.systemPrompt ?? '', system, toolsText, ...parts.map(wordsIn)];
	if (hasMoreBytesThan(LIMITS.promptMegabytes * MEGABYTE, texts)) {
		throw new InputError(`"prompt" is over the limit of ${LIMITS.promptMegabytes} MB.`);
	}
	const files = partsOf('file', parts);
	refuseLargeAttachments(sumBy(files, ({ base64 }) => Buffer.byteLength(base64, 'base64')));
}

export function resolveRequest(
	input: ChatInput,
	settings: Settings,
	rowFor: RowFactory,
): ResolvedRequest {
	const { markedSystem, messages, tools = [], toolChoice, params, acceptsCut, onText } = input;
	const system = paragraphs([settings.policy.systemPrompt, input.system]);
	const toolsMark = lastMarkOn(tools);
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
		rules: input.rules ?? settings.rules,
		policy: settings.policy,
		prompt: settings.policy.promptCaching === 'off' ? prompt : { ...prompt, reuse },
		onText,
		longestWaitMs: (input.isInteractive ?? onText) ? INTERACTIVE_WAIT_MS : undefined,
		id: input.id,
		rows: settings.rows.map(rowFor),
		preferredRow: input.preferredProvider ?? settings.policy.preferredProvider,
	};
}
