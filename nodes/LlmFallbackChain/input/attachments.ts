import { isUtf8 } from 'node:buffer';
import type { IBinaryData, IExecuteFunctions } from 'n8n-workflow';
import { decode, labelToName } from 'whatwg-encoding';
import { clip, messageOf, quoted } from '../../shared/base/text';
import type { FilePart, TextPart } from '../../shared/chat/conversation';
import { usualMediaType } from '../../shared/chat/media';
import type { Policy } from '../../shared/engine/policy';
import { Field } from '../../shared/options/field';
import { refuseLargeAttachments } from '../../shared/request/chatInput';
import { conversionAdvice, falseClaim, isText, sniffMediaType } from './fileTypes';

export type Attachment = FilePart | TextPart;

interface File extends Pick<IBinaryData, 'mimeType' | 'fileName'> {
	property: string;
	content: Buffer;
}

/** An attachment, and a doubt about how it was read. */
interface Reading {
	attachment: Attachment;
	warning?: string;
}

const ALL_FILES = '*';

const SAVE_AS_UTF8 = 'Save it as UTF-8 (in Excel, "CSV UTF-8")';

const fail = (property: string, problem: string): never =>
	new Field('binaryProperties', property).fail(`names ${quoted([property])}, ${problem}`);

const declaredType = ({ mimeType = '' }: File): string => usualMediaType(mimeType);

function asMedia(file: File): Reading | undefined {
	const mediaType = sniffMediaType(file.content);
	if (!mediaType) return undefined;
	const base64 = file.content.toString('base64');
	return { attachment: { type: 'file', mediaType, base64, name: file.fileName } };
}

/** Undefined for a file that is no text. `guess` is the encoding, if the file does not tell it. */
function readText({ helpers }: IExecuteFunctions, { content, mimeType = '' }: File) {
	const [, charset = ''] = /charset="?([\w-]+)/i.exec(mimeType) ?? [];
	const text = decode(content, labelToName(charset) ?? 'UTF-8');
	if (!isText(text)) return undefined;
	if (!text.includes('\uFFFD') || isUtf8(content)) return { text };
	const guess = labelToName(helpers.detectBinaryEncoding(content) ?? '') ?? 'UTF-8';
	return { text: decode(content, guess), guess };
}

function asText(context: IExecuteFunctions, file: File): Reading | undefined {
	const { property, fileName = '' } = file;
	const { text, guess } = readText(context, file) ?? {};
	if (text === undefined) return undefined;

	if (text.trim() === '') fail(property, 'which is an empty file');
	if (guess && text.includes('\uFFFD')) {
		fail(property, `a text whose encoding could not be told. ${SAVE_AS_UTF8}`);
	}
	const claim = falseClaim(text, declaredType(file), fileName);
	if (claim) fail(property, `which ${claim}. Its download may have failed, or need a sign-in`);

	// The tags tell the model where one file ends, and the next or the question begins.
	const name = JSON.stringify(clip(fileName || property, 200));
	return {
		attachment: { type: 'text', text: `<file name=${name}>\n${text}\n</file>` },
		warning:
			guess &&
			`The file ${name} does not name its encoding, and was read as ${guess}. ${SAVE_AS_UTF8} if letters come out wrong.`,
	};
}

function refuse(file: File): never {
	const type = declaredType(file);
	const advice = conversionAdvice(file.content, `${type} ${file.fileName ?? ''}`);
	return fail(
		file.property,
		`of type ${clip(type, 80) || 'unknown'}, whose content is not text, a PDF, a recording in a usual format, or a PNG, JPEG, GIF or WebP image. ${advice}`,
	);
}

/** Without loading the file. */
const sizeOf = async (
	{ helpers }: IExecuteFunctions,
	{ id, data }: IBinaryData,
): Promise<number> =>
	id ? (await helpers.getBinaryMetadata(id)).fileSize : Buffer.byteLength(data, 'base64');

/** The binary fields to attach, each once. */
export function attachedFields(
	context: IExecuteFunctions,
	itemIndex: number,
	policy: Policy,
): string[] {
	const all = () => Object.keys(context.getInputData()[itemIndex]?.binary ?? {});
	return [
		...new Set(policy.binaryProperties.flatMap((name) => (name === ALL_FILES ? all() : name))),
	];
}

/** An item's attachments, told by their bytes: servers and mail programs often declare a wrong type. */
export async function readAttachments(
	context: IExecuteFunctions,
	itemIndex: number,
	policy: Policy,
): Promise<{ attachments: Attachment[]; warnings: string[] }> {
	const available = context.getInputData()[itemIndex]?.binary ?? {};
	const readings: Reading[] = [];
	let bytes = 0;
	for (const property of attachedFields(context, itemIndex, policy)) {
		const others = () => quoted(Object.keys(available)) || 'none';
		const binary =
			(Object.hasOwn(available, property) ? available[property] : undefined) ??
			fail(property, `but the item's binary fields are: ${others()}`);
		const unreadable = (error: unknown) =>
			fail(property, `which n8n could not read (${clip(messageOf(error), 200)})`);
		bytes += await sizeOf(context, binary).catch(unreadable);
		refuseLargeAttachments(bytes);

		const content = await context.helpers
			.getBinaryDataBuffer(itemIndex, property)
			.catch(unreadable);
		const file = { ...binary, property, content };
		readings.push(asMedia(file) ?? asText(context, file) ?? refuse(file));
	}
	return {
		attachments: readings.map(({ attachment }) => attachment),
		warnings: readings.flatMap(({ warning }) => warning ?? []),
	};
}
