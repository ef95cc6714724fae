/** The types of file that some vendor takes. */

import type { FilePart, Part, Prompt } from './conversation';

const IMAGE_TYPES = ['image/png', 'image/jpeg', 'image/gif', 'image/webp'];

/** Each type of recording, with its `format` in OpenAI's `input_audio`. */
export const AUDIO_FORMATS: Record<string, string> = {
	'audio/wav': 'wav',
	'audio/mpeg': 'mp3',
	'audio/ogg': 'ogg',
	'audio/mp4': 'm4a',
	'audio/aac': 'aac',
	'audio/flac': 'flac',
	'audio/aiff': 'aiff',
	'audio/webm': 'webm',
};

export const MEDIA_TYPES = [...IMAGE_TYPES, 'application/pdf', ...Object.keys(AUDIO_FORMATS)];

const OTHER_NAMES: Record<string, string> = {
	'image/jpg': 'image/jpeg',
	'audio/wave': 'audio/wav',
	'audio/vnd.wave': 'audio/wav',
	'audio/mp3': 'audio/mpeg',
	'audio/m4a': 'audio/mp4',
	'audio/opus': 'audio/ogg',
	'audio/oga': 'audio/ogg',
};

/** A declared type, as `MEDIA_TYPES` spells it. */
export function usualMediaType(declared: string): string {
	const type = declared.replace(/;.*/s, '').trim().toLowerCase().replace('audio/x-', 'audio/');
	return (Object.hasOwn(OTHER_NAMES, type) && OTHER_NAMES[type]) || type;
}

export const isAudio = ({ mediaType }: { mediaType: string }): boolean =>
	mediaType.startsWith('audio/');

export const isImage = (file: FilePart): boolean => file.mediaType.startsWith('image/');

export const dataUrl = (file: FilePart): string => `data:${file.mediaType};base64,${file.base64}`;

const FILE_KINDS = {
	image: 'an image',
	imageUrl: "an image's address",
	pdf: 'a PDF',
	audio: 'a recording',
};

export type FileKind = keyof typeof FILE_KINDS;

function kindOf(part: Part): FileKind | undefined {
	if (part.type !== 'file') return part.type === 'imageUrl' ? part.type : undefined;
	if (isAudio(part)) return 'audio';
	return isImage(part) ? 'image' : 'pdf';
}

export const holdsFile = ({ messages }: Prompt, kind: FileKind): boolean =>
	messages.some(({ parts }) => parts.some((part) => kindOf(part) === kind));

/** Gateways to these models drop a recording, and answer without it. */
const DEAF_MODELS = /claude|deepseek|gpt-oss/i;

/** Why a row must not be asked, if the prompt holds a kind of file that its API or its model lacks. */
export function fileProblem(
	prompt: Prompt,
	model: string,
	lacking: FileKind[],
): string | undefined {
	const kinds: FileKind[] = DEAF_MODELS.test(model) ? [...lacking, 'audio'] : lacking;
	const kind = kinds.find((one) => holdsFile(prompt, one));
	return kind && `The request holds ${FILE_KINDS[kind]}, which this row cannot take.`;
}
