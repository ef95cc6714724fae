/** How far from either end of a file its signature is looked for. */
const SIGNATURE_BYTES = 4096;

const headOf = (content: Buffer): string => content.toString('latin1', 0, SIGNATURE_BYTES);

/* eslint-disable no-control-regex -- a signature is bytes */

/** What all three protocols take, by the patterns of https://mimesniff.spec.whatwg.org. */
const SIGNATURES = {
	'image/png': /^\x89PNG\r\n\x1a\n/,
	'image/jpeg': /^\xff\xd8\xff/,
	'image/gif': /^GIF8[79]a/,
	'image/webp': /^RIFF.{4}WEBP/s,
	// Readers allow a few lines before the header, and some generators write them.
	'application/pdf': /^(\xef\xbb\xbf)?(.{0,1024}\n)?%PDF-\d/s,
};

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
		bytes: /^(ID3|OggS|fLaC|RIFF.{4}WAVE|.{4}ftypM4A)/s,
		label: /^audio\//,
		advice: 'Turn the recording into text with the OpenAI node (Transcribe a Recording)',
	},
	{
		bytes: /^(.{4}ftyp|\x1aE\xdf\xa3)/s,
		label: /^video\//,
		advice: 'Turn the video into text with the Google Gemini node (Analyze Video)',
	},
];

/* eslint-enable no-control-regex */

const BYTE_ORDER_MARKS = {
	'utf-8': /^\xef\xbb\xbf/,
	'utf-16le': /^\xff\xfe/,
	'utf-16be': /^\xfe\xff/,
};

/** What Excel's plain "CSV" is in the Americas and western Europe. */
const LEGACY_ENCODING = 'windows-1252';

export const MEDIA_TYPES = Object.keys(SIGNATURES);

function firstMatch(patterns: Record<string, RegExp>, content: Buffer): string | undefined {
	const head = headOf(content);
	return Object.entries(patterns).find(([, pattern]) => pattern.test(head))?.[0];
}

/** The type of an image or a PDF. */
export const sniffMediaType = (content: Buffer) => firstMatch(SIGNATURES, content);

function decode(content: Buffer, encoding: string): string | undefined {
	try {
		const decoder = new TextDecoder(encoding, { fatal: true });
		// Unless it streams, Node 20 reads windows-1252 as Latin-1, and loses the euro sign.
		return decoder.decode(content, { stream: true }) + decoder.decode();
	} catch {
		return undefined;
	}
}

/** Undefined if the file is not text. `charset` is the one that it was declared to have. */
export function readText(
	content: Buffer,
	charset?: string,
): { text: string; isGuessed: boolean } | undefined {
	const marked = firstMatch(BYTE_ORDER_MARKS, content);
	const candidates = [marked ?? 'utf-8', charset].filter((encoding) => encoding !== undefined);
	for (const encoding of candidates) {
		const text = decode(content, encoding);
		if (text !== undefined && !BINARY.test(text)) return { text, isGuessed: false };
	}
	const text = decode(content, LEGACY_ENCODING);
	return text === undefined || BINARY.test(text) ? undefined : { text, isGuessed: true };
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
