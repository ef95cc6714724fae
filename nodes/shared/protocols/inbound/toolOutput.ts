/** What a tool returned. A file in it must reach the model as a file, not as its base64 text. */

import { asObject, asString, isObject, mapValues, parseJson } from '../../base/json';
import { stringifyJson } from '../../base/longNumber';
import { type Attachment, type ToolOutput } from '../../chat/conversation';
import { Field, InputError } from '../../options/field';
import { readDataUrl, readImage, readText } from './content';

const MAY_HOLD_A_FILE = /base64|mime_?type|input_audio/i;
const FILE_TYPE = /^(image\/|audio\/|application\/pdf$)/i;
const DEEPEST_FILE = 8;

/** The data URL of a file in a block of MCP, Anthropic, LangChain or OpenAI. */
function dataUrlIn(block: unknown): string | undefined {
	const {
		type,
		source,
		resource,
		image_url: image,
		file,
		file_data,
		input_audio,
	} = asObject(block);
	if (type === 'input_audio') {
		const { format, data } = asObject(input_audio);
		return `data:audio/${asString(format)};base64,${asString(data)}`;
	}
	if (type === 'image_url' || type === 'input_image') return asString(asObject(image).url ?? image);
	if (type === 'input_file' || file) return asString(asObject(file).file_data ?? file_data);
	if (!['image', 'audio', 'document', 'file', 'resource'].includes(asString(type)))
		return undefined;
	const { data, blob, mimeType, mime_type, media_type } = asObject(source ?? resource ?? block);
	const mediaType = asString(mimeType ?? mime_type ?? media_type);
	const base64 = asString(data ?? blob);
	// A list of files has blocks of this shape too, with no content or with an address.
	const isFile = FILE_TYPE.test(mediaType) && /^[\w+/=\s-]+$/.test(base64);
	return isFile ? `data:${mediaType};base64,${base64}` : undefined;
}

/** A caller's `content`: text, a list of texts and files, or any other JSON value, which goes as its text. */
export function readToolOutput(content: Field): ToolOutput {
	const { name, value } = content;
	if (!content.isGiven || typeof value === 'string') return { output: readText(content) };
	const isText = (part: unknown) => /^(input_)?text$/.test(asString(asObject(part).type));
	const parts: unknown[] = Array.isArray(value) ? value : [];
	if (parts.length === 0 || !parts.every((part) => isText(part) || dataUrlIn(part))) {
		return { output: stringifyJson(new Field(name, { value }).document()?.value) };
	}
	return {
		output: readText(new Field(name, parts.filter(isText))),
		files: parts.flatMap((part, index) =>
			isText(part) ? [] : readImage(new Field(`${name}[${index}]`, dataUrlIn(part))),
		),
	};
}

/** Undefined for anything but a file of a type that the vendors take. */
function fileAt(url: string | undefined): Attachment | undefined {
	if (!url?.startsWith('data:')) return undefined;
	try {
		return readDataUrl(new Field('file', url));
	} catch (error) {
		if (error instanceof InputError) return undefined;
		throw error;
	}
}

/** n8n's agent writes whatever a tool returned as JSON text, under the key `response`. */
export function outputInText(text: string): ToolOutput {
	if (!MAY_HOLD_A_FILE.test(text)) return { output: text };
	const files: Attachment[] = [];

	function taken(file: Attachment | undefined): string | undefined {
		return file && `(attached file ${files.push(file)})`;
	}

	/** A whole response may be a data URL, or JSON once more. A field of a record stays as it is. */
	function inResponse(response: string, depth: number): unknown {
		const before = files.length;
		const rest = taken(fileAt(response)) ?? withoutFiles(parseJson(response), depth + 1);
		return files.length > before ? rest : response;
	}

	function withoutFiles(value: unknown, depth: number): unknown {
		if (depth > DEEPEST_FILE) return value;
		const inner = (child: unknown) => withoutFiles(child, depth + 1);
		if (Array.isArray(value)) return value.map(inner);
		if (!isObject(value)) return value;
		if (typeof value.response === 'string') {
			return { ...value, response: inResponse(value.response, depth) };
		}
		return taken(fileAt(dataUrlIn(value))) ?? mapValues(value, inner);
	}

	const rest = inResponse(text, 0);
	return { output: typeof rest === 'string' ? rest : stringifyJson(rest), files };
}
