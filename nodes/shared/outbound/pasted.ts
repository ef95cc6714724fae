/** Keys and addresses, as people paste them. */

const INVISIBLE = /[\s\p{Cf}]/gu;
const QUOTES = /^["'“‘`]+|["'”’`]+$/g;
const HAS_SCHEME = /^[a-z][a-z\d+.-]*:\/\//i;
/** An address, or a name without a dot such as a container's, seldom has a certificate. */
const LOCAL_HOST = /^([^./:]+|[\d.]+|\[.*\]|[^/:]+\.(local|internal))(:\d+)?(\/|$)/i;

export const cleanKey = (pasted: string): string =>
	pasted
		.trim()
		.replace(QUOTES, '')
		.replace(/^(authorization:\s*)?bearer(\s+|$)/i, '')
		.replace(INVISIBLE, '');

export function cleanUrl(pasted: string): URL | undefined {
	const typed = pasted.replace(INVISIBLE, '').replace(QUOTES, '');
	const scheme = HAS_SCHEME.test(typed) ? '' : LOCAL_HOST.test(typed) ? 'http://' : 'https://';
	if (!URL.canParse(scheme + typed)) return undefined;
	const url = new URL(scheme + typed);
	return /^https?:$/.test(url.protocol) ? url : undefined;
}
