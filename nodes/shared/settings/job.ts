import { paragraphs, type Message, type Part, type Tool } from '../engine/conversation';
import type { Row } from '../engine/row';
import type { Job } from '../engine/run';
import type { Rules } from '../engine/validation/rules';
import type { Account } from '../providers/account';
import { connect } from '../providers/connect';
import type { Http } from '../outbound/http';
import { LIMITS } from './defaults';
import { InputError } from './fields';
import type { RowSettings } from './rows';
import type { Settings } from './settings';

const MEGABYTE = 1024 * 1024;

/** What one request brings to the owner's settings. */
export interface Question {
	system?: string;
	messages: Message[];
	tools?: Tool[];
	/** In place of the owner's, which they include. */
	rules?: Rules;
	preferredProvider?: string;
	warnings?: string[];
}

/** How rows reach their providers. */
export interface Access {
	http: Http;
	/** Never rejects. */
	accountFor: (row: RowSettings) => Promise<Account | { problem: string }>;
}

export function refuseLargeAttachments(bytes: number): void {
	const limit = LIMITS.attachmentMegabytes;
	if (bytes <= limit * MEGABYTE) return;
	throw new InputError(`The attachments ("binaryProperties") are over the limit of ${limit} MB.`);
}

export function refuseOversized({ system = '', messages }: Question, settings: Settings): void {
	const total = (bytesOf: (part: Part) => number) =>
		messages.flatMap(({ parts }) => parts).reduce((bytes, part) => bytes + bytesOf(part), 0);
	const textIn = (part: Part) => ('text' in part ? part.text : 'output' in part ? part.output : '');

	const systemBytes = Buffer.byteLength(settings.systemPrompt) + Buffer.byteLength(system);
	if (
		systemBytes + total((part) => Buffer.byteLength(textIn(part))) >
		LIMITS.promptMegabytes * MEGABYTE
	) {
		throw new InputError(`The "prompt" text is over the limit of ${LIMITS.promptMegabytes} MB.`);
	}
	refuseLargeAttachments(
		total((part) => ('base64' in part ? Buffer.byteLength(part.base64, 'base64') : 0)),
	);
}

export function rowOf(settings: RowSettings, { http, accountFor }: Access): Row {
	const { name, model, timeoutMs, prices } = settings;
	let connection: ReturnType<Row['connect']> | undefined;
	const open = async () => {
		const account = await accountFor(settings);
		return 'problem' in account ? account : connect(settings, account, http);
	};
	return { name, model, timeoutMs, prices, connect: () => (connection ??= open()) };
}

export function jobOf(question: Question, settings: Settings, access: Access): Job {
	const { messages, tools = [], rules = settings.rules } = question;
	const preferred = question.preferredProvider ?? settings.preferredProvider;
	const rank = (row: RowSettings) => (row.name === preferred ? 0 : 1);
	return {
		rules,
		policy: settings.policy,
		prompt: { system: paragraphs([settings.systemPrompt, question.system]), messages, tools },
		rows: settings.rows.toSorted((a, b) => rank(a) - rank(b)).map((row) => rowOf(row, access)),
	};
}
