/** The types of file that some vendor takes. */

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
