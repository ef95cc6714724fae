import type { JsonObject } from '../base/json';
import type { Params } from './params';

/** Asks the provider to cache the prompt up to here. It is kept for five minutes, unless `ttl` is set. */
export interface CacheMark {
	ttl?: '1h';
}

interface Markable {
	cacheMark?: CacheMark;
}

export interface TextPart extends Markable {
	type: 'text';
	text: string;
}

/** How closely an OpenAI model looks at an image, which decides its price. */
export type ImageDetail = 'low' | 'high';

/** An image, a PDF or a recording. */
export interface FilePart extends Markable {
	type: 'file';
	mediaType: string;
	base64: string;
	name?: string;
	detail?: ImageDetail;
}

/** An image that the provider fetches itself. */
export interface ImageUrlPart extends Markable {
	type: 'imageUrl';
	url: string;
	detail?: ImageDetail;
}

export interface ToolCallPart extends Markable {
	type: 'toolCall';
	/** Ours, and unique. Vendors' ids are missing, repeat, and break each other's rules. */
	id: string;
	vendorId?: string;
	name: string;
	/** Undefined when the model wrote arguments that do not parse. */
	input: JsonObject | undefined;
}

export interface ToolResultPart extends Markable {
	type: 'toolResult';
	callId: string;
	name: string;
	output: string;
	isError: boolean;
}

export type Attachment = FilePart | ImageUrlPart;

/** What a tool returned. In a message, its files are the parts straight after its result. */
export interface ToolOutput {
	output: string;
	files?: Attachment[];
	isError?: boolean;
}

export type Part = TextPart | Attachment | ToolCallPart | ToolResultPart;

/** A model's message as its vendor wrote it, signatures included. It goes back to `origin` and nowhere else. */
export interface NativeMessage {
	origin: string;
	data: unknown;
	/** The digest of the prompt that it answered. */
	follows?: string;
}

export interface Message {
	role: 'user' | 'assistant';
	parts: Part[];
	native?: NativeMessage;
}

export interface Tool extends Markable {
	name: string;
	description?: string;
	parameters: JsonObject;
	/** Whether a call's arguments must fit `parameters`. */
	strict?: boolean;
}

/** What a provider's own JSON mode may be told to enforce. */
export interface JsonFormat {
	schema?: JsonObject;
	/** False when a mode that only writes objects would make a valid answer impossible. */
	allowsObject: boolean;
}

export interface Conversation {
	system: string;
	/** The marked pieces of `system`, in order. They are found by their text, since more may be added around them. */
	markedSystem?: TextPart[];
	messages: Message[];
}

export interface Prompt extends Conversation {
	tools: Tool[];
	/** The cache mark at the end of the tools. */
	toolsMark?: CacheMark;
	/** What later requests will begin with too, and so is worth caching. `system` includes the tools. */
	reuse?: 'system' | 'all';
	json?: JsonFormat;
	/** Left to the model if not given. */
	toolChoice?: 'none' | 'required' | { name: string };
	/** The caller's. A row merges its own into them before its protocol writes the request. */
	params?: Params;
	/** Whether text that was cut off by the caller's own output limit is an answer. */
	acceptsCut?: boolean;
}

export const textMessage = (role: Message['role'], text: string): Message => ({
	role,
	parts: [{ type: 'text', text }],
});

/** Blank text is no part, since vendors refuse it. */
export const textParts = (text = ''): TextPart[] => (text.trim() ? [{ type: 'text', text }] : []);

export function toolOf(name: string, description: string | undefined, schema: JsonObject): Tool {
	const { $schema: _draft, ...rest } = schema;
	// Every vendor wants an object here, even from a tool that takes nothing.
	return { name, description, parameters: { type: 'object', properties: {}, ...rest } };
}

export const partsOf = <T extends Part['type']>(type: T, parts: Part[]) =>
	parts.filter((part): part is Extract<Part, { type: T }> => part.type === type);

export function partsIn(messages: Message[]): Part[] {
	// Not `flatMap`, which takes several times as long, and a request goes over its parts often.
	const all: Part[] = [];
	for (const { parts } of messages) for (const part of parts) all.push(part);
	return all;
}

export const callsIn = (messages: Message[]): ToolCallPart[] =>
	partsOf('toolCall', partsIn(messages));

export const hasCalls = ({ parts }: Message): boolean =>
	parts.some(({ type }) => type === 'toolCall');

/** All that a part says in words. A file says nothing. */
export function wordsIn(part: Part): string {
	if (part.type === 'toolCall') return JSON.stringify(part.input ?? {});
	return part.type === 'text' ? part.text : part.type === 'toolResult' ? part.output : '';
}

export const paragraphs = (texts: Array<string | undefined>): string =>
	texts.filter((text) => text?.trim()).join('\n\n');

export const textOf = (parts: Part[]): string =>
	paragraphs(parts.map((part) => (part.type === 'text' ? part.text : '')));

/** Each tool result among the parts, with its files. */
export function resultsIn(parts: Part[]): Array<{ result: ToolResultPart; files: Attachment[] }> {
	const results: ReturnType<typeof resultsIn> = [];
	for (const part of parts) {
		if (part.type === 'toolResult') results.push({ result: part, files: [] });
		else if (part.type === 'file' || part.type === 'imageUrl') results.at(-1)?.files.push(part);
	}
	return results;
}

/** A message of tool results. It holds nothing else but their files. */
export const isResults = ({ parts }: Message): boolean => parts[0]?.type === 'toolResult';

/** A message that the user wrote, and not one of tool results. */
export const isQuestion = (message: Message): boolean =>
	message.role === 'user' && !isResults(message);

/** The messages since the user's last question. */
export const currentLoop = (messages: Message[]): Message[] =>
	messages.slice(messages.findLastIndex(isQuestion) + 1);

/** All its words, to search for a quotation. */
export const searchableText = (prompt: Prompt): string =>
	JSON.stringify(prompt, (key, value: unknown) => (key === 'base64' ? undefined : value));

export const stopTextsOf = ({ params }: Prompt): string[] => params?.stop?.filter(Boolean) ?? [];

export const involvesTools = ({ tools, messages }: Prompt): boolean =>
	tools.length > 0 || messages.some(hasCalls);
