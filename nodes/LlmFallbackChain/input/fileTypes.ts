import { clip } from '../../shared/base/text';

/** How far from either end of a file its signature is looked for. */
const SIGNATURE_BYTES = 4096;

const headOf = (content: Buffer): string => content.toString('latin1', 0, SIGNATURE_BYTES);

/* eslint-disable no-control-regex -- a signature is bytes */

/** The files that some vendor takes, mostly by the patterns of https://mimesniff.spec.whatwg.org. */
const SIGNATURES = {
	'image/png': /^\x89PNG\r\n\x1a\n/,
	'image/jpeg': /^\xff\xd8\xff/,
	'image/gif': /^GIF8[79]a/,
	'image/webp': /^RIFF.{4}WEBP/s,
	// Readers allow a few lines before the header, and some generators write them.
	'application/pdf': /^(\xef\xbb\xbf)?(.{0,1024}\n)?%PDF-\d/s,
	'audio/wav': /^RIFF.{4}WAVE/s,
	'audio/mpeg': /^(ID3[\x02-\x04]\x00|\xff[\xe2\xe3\xf2\xf3\xfa\xfb])/,
	'audio/aac': /^\xff[\xf0\xf1\xf8\xf9]/,
	'audio/ogg': /^OggS\x00.{23}(OpusHead|\x01vorbis|\x7fFLAC)/s,
	'audio/flac': /^fLaC[\x00\x80]/,
	'audio/aiff': /^FORM.{4}AIF[FC]/s,
	// Browsers record into this container, which may also hold a film. It names its codecs early.
	'audio/webm': /^\x1aE\xdf\xa3(?=.*A_(OPUS|VORBIS))(?!.*V_(VP|AV1|MPEG))/s,
};

const MP4 = /^.{4}ftyp/s;

/** An MP4 file's list of tracks may stand at either end. */
const hasTrack = (content: Buffer, kind: 'soun' | 'vide'): boolean =>
	content.includes(`hdlr${'\0'.repeat(8)}${kind}`);

/** The same standard's "binary data bytes", which no text holds. */
const BINARY = /[\x00-\x08\x0b\x0e-\x1a\x1c-\x1f]/;

/** The first entry that matches either the file's ends, or its declared type and name. */
const CONVERTERS = [
	{
		bytes: /^PK.*(xl\/workbook|opendocument\.spreadsheet)/s,
		label: /spreadsheet|ms-excel|\.(xls[xmb]?|ods)$/,
		advice: 'Turn the spreadsheet into items with the Extract from File node',
	},
	{
		bytes: /^PK.*(word\/document|ppt\/|opendocument)/s,
		label: /officedocument|opendocument|msword|powerpoint|\.(docx?|pptx?|od[tp])$/,
		advice: 'Turn the document into a PDF, as the Google Drive node does with its File Conversion',
	},
	{
		bytes: /^\xd0\xcf\x11\xe0/,
		advice: 'If it is an Excel file, turn it into items with the Extract from File node',
	},
	{
		bytes: /^(PK\x03\x04|\x1f\x8b)/,
		label: /zip|\.gz$/,
		advice: 'Unpack the archive with the Compression node',
	},
	{
		bytes: /^(BM|II\*\x00|MM\x00\*|.{4}ftyp(hei|mif1|avif))/s,
		label: /^image\//,
		advice: 'Turn the image into a PNG with the Edit Image node, by its Format option',
	},
	{
		bytes: /^#!AMR/,
		label: /^audio\//,
		advice: 'Save the recording as MP3 or WAV',
	},
	{
		bytes: /^(.{4}ftyp|\x1aE\xdf\xa3)/s,
		label: /^video\//,
		advice: 'Turn the video into text with the Google Gemini node (Analyze Video)',
	},
];

/* eslint-enable no-control-regex */

/** The type of an image, a PDF or a recording. */
export function sniffMediaType(content: Buffer): string | undefined {
	const head = headOf(content);
	if (MP4.test(head) && hasTrack(content, 'soun') && !hasTrack(content, 'vide')) return 'audio/mp4';
	return Object.entries(SIGNATURES).find(([, pattern]) => pattern.test(head))?.[0];
}

export const isText = (decoded: string): boolean => !BINARY.test(decoded);

const NEVER_TEXT_NAME =
	/\.(pdf|png|jpe?g|gif|webp|heic|tiff?|docx|xlsx|pptx|zip|mp3|wav|og[ag]|opus|m4a|aac|flac)$/i;
const NEVER_TEXT_TYPE = /^(application\/pdf|audio\/|image\/(?!svg))/;
const DATA_NAME = /\.(csv|tsv|json)$/i;
const WEB_PAGE = /^\s*(<\?xml[^>]*>\s*)?<(!doctype html|html|head|body|script)\b/i;

/** Says so if a text is not the file that its name or type promises, as after a failed download. */
export function falseClaim(text: string, type: string, name: string): string | undefined {
	const isPage = WEB_PAGE.test(text.slice(0, SIGNATURE_BYTES));
	const claim =
		NEVER_TEXT_NAME.exec(name)?.[0] ??
		(NEVER_TEXT_TYPE.test(type) ? clip(type, 80) : undefined) ??
		(isPage ? DATA_NAME.exec(name)?.[0] : undefined);
	return claim && `is labelled as ${claim} but holds ${isPage ? 'a web page' : 'plain text'}`;
}

/** How to make a file readable in n8n. `label` is its declared type and then its name. */
export function conversionAdvice(content: Buffer, label: string): string {
	// A zip file lists its entries at its end.
	const ends = headOf(content) + headOf(content.subarray(-SIGNATURE_BYTES));
	const converter = CONVERTERS.find(
		(known) => known.bytes.test(ends) || known.label?.test(label.toLowerCase()),
	);
	return converter?.advice ?? 'If it holds text, get that with the Extract from File node';
}
