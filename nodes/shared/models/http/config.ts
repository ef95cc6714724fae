import { unescape } from 'node:querystring';
import { asString, type JsonObject } from '../../base/json';
import { allowedDomainsOf } from '../../outbound/http';
import { cleanKey, cleanUrl } from '../../outbound/pasted';
import { looksLikeKey, mayHoldKey } from '../../outbound/secrets';
import type { Protocol, Quirks } from '../../protocols/protocol';
import { SLOTS, type CredentialSlot, type Provider } from './slots';

const HEADER_NAME = /^[\w!#$%&'*+.^`|~-]+$/;
const HEADER_VALUE = /^[\x20-\x7e]*$/;

/** Their values are a site's name or a version, which a good answer may well mention. */
export const PUBLIC_HEADER = /refer|title|origin|user-agent|version|beta/;
const SECRET_PARAMETER = /key|token|secret|sig|auth|code|pass/i;

const NAMELESS_HEADER =
	'has an Extra Header Value but no Extra Header Name, so no such header is sent. Name it, or empty the value';
const TWO_LOGINS =
	'has both a key and a user or password in its Base URL. Each needs the Authorization header, so one is lost. Remove one, or send the key under another Extra Header Name';

/** A credential, ready to use. */
export interface ProviderConfig {
	protocol: Protocol;
	quirks: Quirks;
	vendor: string;
	root: URL;
	headers: Record<string, string>;
	/** The name of the header that the owner added. */
	extraHeader?: string;
	/** Hidden in error messages: whatever might be private. */
	secrets: string[];
	/** Hidden in answers too: only what is a key, lest a good answer be spoilt. */
	keys: string[];
	allowedDomains?: string;
	/** A field that was filled in to no effect. */
	warning?: string;
	/** Two fields of which only one can be sent. */
	conflict?: string;
}

/** Keeps the base URL's query, which Azure needs for its `api-version`. */
export function endpoint(
	{ root }: ProviderConfig,
	path: string,
	query: Record<string, string> = {},
): string {
	// Most calls need no parsing, which would be a tenth of their overhead.
	const isPlain =
		/^[\w/]+$/.test(path) && !/[?#]/.test(root.href) && Object.keys(query).length === 0;
	if (isPlain) return root.href.replace(/\/$/, '') + path;

	const url = new URL(root);
	const [pathname, search] = path.split('?');
	url.pathname = root.pathname.replace(/\/$/, '') + pathname;
	for (const [name, value] of [...new URLSearchParams(search), ...Object.entries(query)])
		url.searchParams.set(name, value);
	return url.href;
}

/** "Token abc" may come back whole, or as "abc". */
const secretsInHeader = (name: string, value: string): string[] =>
	PUBLIC_HEADER.test(name) ? [] : [value, value.slice(value.lastIndexOf(' ') + 1)];

function secretsInUrl({ username, password, searchParams }: URL): string[] {
	const inQuery = [...searchParams].filter(([name]) => SECRET_PARAMETER.test(name));
	const basicAuth = () => Buffer.from(unescape(`${username}:${password}`)).toString('base64');
	return [
		...inQuery.map(([, value]) => value),
		...(password ? [unescape(password), basicAuth()] : []),
	];
}

export function readProviderConfig(
	provider: Provider,
	credential: JsonObject,
): ProviderConfig | { problem: string } {
	const { protocol, defaultBaseUrl, label, quirks = {} }: CredentialSlot = SLOTS[provider];
	const about = (text: string) => `The ${label} credential ${text}.`;
	const problem = (text: string) => ({ problem: about(text) });

	const baseUrl = asString(credential.baseUrl).trim() || defaultBaseUrl;
	if (!baseUrl) return problem('has no base URL. Enter the address of the server');
	const root = cleanUrl(baseUrl);
	if (!root) return problem('has a base URL that is not an http or https address');
	root.pathname = protocol.rootPath(root.pathname.replace(/\/+$/, ''), root);

	const apiKey = cleanKey(asString(credential.apiKey));
	if (!apiKey && protocol.needsKey) return problem('has no API key');
	if (!HEADER_VALUE.test(apiKey)) {
		return problem('has an API key with a character that no key holds. Paste it again, in full');
	}

	const headerName = asString(credential.headerName).trim().replace(/:$/, '').toLowerCase();
	const headerValue = asString(credential.headerValue).trim();
	if (headerName && !(HEADER_NAME.test(headerName) && HEADER_VALUE.test(headerValue))) {
		return problem('has an extra header whose name or value is not one line of plain ASCII');
	}

	const headers: Record<string, string> = {
		...protocol.headers(apiKey),
		...(headerName && { [headerName]: headerValue }),
	};
	const hasTwoLogins = 'authorization' in headers && Boolean(root.username || root.password);
	const inHeader = secretsInHeader(headerName, headerValue);
	const others = [apiKey, ...secretsInUrl(root)];
	const known = protocol.serverAt(root);
	return {
		protocol,
		quirks: known ?? quirks,
		root,
		vendor: known?.vendor ?? root.host,
		headers,
		extraHeader: headerName,
		secrets: [...others, ...inHeader].filter(Boolean),
		keys: [...others, ...(mayHoldKey(headerName, headerValue) ? inHeader : [])].filter(
			looksLikeKey,
		),
		allowedDomains: allowedDomainsOf(credential),
		warning: headerValue && !headerName ? about(NAMELESS_HEADER) : undefined,
		conflict: hasTwoLogins ? about(TWO_LOGINS) : undefined,
	};
}
