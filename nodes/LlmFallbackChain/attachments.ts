import { isUtf8 } from 'node:buffer';
import type { IBinaryData, IExecuteFunctions } from 'n8n-workflow';
import { decode, labelToName } from 'whatwg-encoding';
import { clip, quoted } from '../shared/base/text';
import type { FilePart, TextPart } from '../shared/chat/conversation';
import type { Policy } from '../shared/engine/policy';
import { Field } from '../shared/options/field';
import { refuseLargeAttachments } from '../shared/request/chatInput';
import { conversionAdvice, isText, sniffMediaType } from './fileTypes';

export type Attachment = FilePart | TextPart;

interface File extends Pick<IBinaryData, 'mimeType' | 'fileName'> {
	property: string;
	content: Buffer;
}

const UNKNOWN_ENCODING =
	'a text that is not UTF-8 and does not say what it is. Save it as UTF-8 (in Excel, "CSV UTF-8"), or read it with the Extract from File node and its encoding option';

const fail = (property: string, problem: string): never =>
	new Field('binaryProperties', property).fail(`names ${quoted([property])}, ${problem}`);

const declaredType = ({ mimeType = '' }: File): string =>
	mimeType.replace(/;.*/, '').trim().toLowerCase().replace('image/jpg', 'image/jpeg');

function asMedia(file: File): Attachment | undefined {
	const mediaType = sniffMediaType(file.content);
	if (!mediaType) return undefined;
	const base64 = file.content.toString('base64');
	return { type: 'file', mediaType, base64, name: file.fileName };
}

function asText({ property, content, mimeType = '', fileName }: File): Attachment | undefined {
	const [, charset = ''] = /charset="?([\w-]+)/i.exec(mimeType) ?? [];
	const text = decode(content, labelToName(charset) ?? 'UTF-8');
	if (!isText(text)) return undefined;
	if (text.includes('\uFFFD') && !isUtf8(content)) fail(property, UNKNOWN_ENCODING);
	// The tags tell the model where one file ends, and the next or the question begins.
	const name = JSON.stringify(clip(fileName ?? property, 200));
	return { type: 'text', text: `<file name=${name}>\n${text}\n</file>` };
}

function refuse(file: File): never {
	const type = declaredType(file);
	const advice = conversionAdvice(file.content, `${type} ${file.fileName ?? ''}`);
	return fail(
		file.property,
		`of type ${clip(type, 80) || 'unknown'}, whose content is not text, a PDF, or a PNG, JPEG, GIF or WebP image. ${advice}`,
	);
}

/** An item's attachments, told by their bytes: servers and mail programs often declare a wrong type. */
export async function readAttachments(
	context: IExecuteFunctions,
	itemIndex: number,
	policy: Policy,
): Promise<Attachment[]> {
	const available = context.getInputData()[itemIndex]?.binary ?? {};
	const attachments: Attachment[] = [];
	let bytes = 0;
	for (const property of policy.binaryProperties) {
		const others = () => quoted(Object.keys(available)) || 'none';
		const { id, data, mimeType, fileName } =
			(Object.hasOwn(available, property) ? available[property] : undefined) ??
			fail(property, `but the item's binary fields are: ${others()}`);
		bytes += id
			? (await context.helpers.getBinaryMetadata(id)).fileSize
			: Buffer.byteLength(data, 'base64');
		refuseLargeAttachments(bytes);

		const content = await context.helpers.getBinaryDataBuffer(itemIndex, property);
		const file = { property, content, mimeType, fileName };
		attachments.push(asMedia(file) ?? asText(file) ?? refuse(file));
	}
	return attachments;
}
