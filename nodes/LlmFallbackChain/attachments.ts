import type { IBinaryData, IExecuteFunctions } from 'n8n-workflow';
import { quoted } from '../shared/base/text';
import type { FilePart } from '../shared/engine/conversation';
import { Field } from '../shared/options/field';
import { refuseLargeAttachments } from '../shared/settings/chatInput';

/** What all three protocols take. */
const MEDIA_TYPES = ['image/png', 'image/jpeg', 'image/gif', 'image/webp', 'application/pdf'];

const mediaTypeOf = ({ mimeType = '' }: IBinaryData): string =>
	mimeType.replace(/;.*/, '').trim().toLowerCase().replace('image/jpg', 'image/jpeg');

/** Checks an item's attachments now, and returns a function that reads them when its turn comes. */
export async function checkAttachments(
	context: IExecuteFunctions,
	itemIndex: number,
	names: string[],
): Promise<() => Promise<FilePart[]>> {
	const field: Field = new Field('binaryProperties', names);
	const available = context.getInputData()[itemIndex]?.binary ?? {};

	let bytes = 0;
	const files: Array<{ property: string; mediaType: string; name?: string }> = [];
	for (const property of names) {
		const file = Object.hasOwn(available, property) ? available[property] : undefined;
		if (!file) {
			const others = quoted(Object.keys(available)) || 'none';
			field.fail(`names ${quoted([property])}, but the item's binary fields are: ${others}`);
		}
		const mediaType = mediaTypeOf(file);
		if (!MEDIA_TYPES.includes(mediaType)) {
			field.fail(
				`names ${quoted([property])}, of type ${mediaType}. It takes ${MEDIA_TYPES.join(', ')}`,
			);
		}
		bytes += file.id
			? (await context.helpers.getBinaryMetadata(file.id)).fileSize
			: Buffer.byteLength(file.data, 'base64');
		refuseLargeAttachments(bytes);
		files.push({ property, mediaType, name: file.fileName });
	}

	return () =>
		Promise.all(
			files.map(async ({ property, mediaType, name }) => {
				const content = await context.helpers.getBinaryDataBuffer(itemIndex, property);
				return { type: 'file', mediaType, base64: content.toString('base64'), name } as const;
			}),
		);
}
