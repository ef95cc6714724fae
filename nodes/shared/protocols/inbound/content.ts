import { asString, isObject } from '../../base/json';
import { quoted } from '../../base/text';
import { paragraphs, type Attachment, type FilePart } from '../../chat/conversation';
import { AUDIO_FORMATS, MEDIA_TYPES, usualMediaType } from '../../chat/media';
import type { Field } from '../../options/field';

const DATA_URL = /^data:([^;,]{0,100})[^,]{0,200};base64,/i;
const WEB_URL = /^https?:\/\/\S+$/i;
const LONGEST_URL = 16_384;

/** In Chat Completions, and then in Responses. */
export const FILE_TYPES = ['image_url', 'file', 'input_audio', 'input_image', 'input_file'];

/** An earlier answer may have a refusal in place of its text. Some clients give a file's part a blank text. */
export function textIn(part: unknown): unknown {
	if (!isObject(part)) return part;
	return FILE_TYPES.includes(asString(part.type)) ? undefined : (part.text ?? part.refusal);
}

function fileOf(mediaType: string, data: string, field: Field): FilePart {
	// Encoded again, since providers refuse line breaks and the URL-safe alphabet.
	const base64 = Buffer.from(data, 'base64').toString('base64');
	return base64 ? { type: 'file', mediaType, base64 } : field.fail('holds no data');
}

export function readDataUrl(field: Field): FilePart {
	const url = field.text()?.trim() ?? field.fail('is missing');
	const [prefix, type = ''] = DATA_URL.exec(url) ?? field.fail('must be a base64 data URL');
	const mediaType = usualMediaType(type);
	if (!MEDIA_TYPES.includes(mediaType)) {
		field.fail(`is of type ${quoted([mediaType])}. It takes ${MEDIA_TYPES.join(', ')}`);
	}
	return fileOf(mediaType, url.slice(prefix.length), field);
}

/** OpenAI's `input_audio`: base64 `data` and its `format`. Some clients send a data URL. */
export function readAudio(field: Field): FilePart {
	const audio = field.group();
	const data = audio.field('data');
	const base64 = data.text()?.trim() ?? data.fail('is missing');
	if (/^data:/i.test(base64)) return readDataUrl(data);

	const format = audio.field('format');
	const typed = format.label() ?? format.fail('is missing');
	const mediaType = usualMediaType(`audio/${typed.replace(/^(\.|audio\/)/i, '')}`);
	if (Object.hasOwn(AUDIO_FORMATS, mediaType)) return fileOf(mediaType, base64, data);
	return format.fail(`is ${quoted([typed])}. It takes ${Object.values(AUDIO_FORMATS).join(', ')}`);
}

/** An address is passed on for the provider to fetch. We never fetch it. */
function imageAt(field: Field): Attachment {
	const url = field.text()?.trim() ?? field.fail('is missing');
	if (/^data:/i.test(url)) return readDataUrl(field);
	if (url.length > LONGEST_URL) field.fail(`is over the limit of ${LONGEST_URL} characters`);
	return WEB_URL.test(url)
		? { type: 'imageUrl', url }
		: field.fail('must be an http or https address, or a base64 data URL');
}

/** Any other `detail` than these two is left to the provider. */
export const readImage = (url: Field, detail?: unknown): Attachment => ({
	...imageAt(url),
	...((detail === 'low' || detail === 'high') && { detail }),
});

/** A message's content: text, or a list of texts. */
export function readText(content: Field): string {
	if (!Array.isArray(content.value)) return content.text() ?? '';
	return paragraphs(
		content.value.map((part: unknown) => {
			const text = textIn(part);
			return typeof text === 'string' ? text : content.fail('may hold text only');
		}),
	);
}
