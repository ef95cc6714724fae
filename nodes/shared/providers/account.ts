import { asString, type JsonObject } from '../engine/json';
import { cleanKey, cleanUrl } from './pasted';
import type { Protocol } from './protocol';
import { SLOTS, type Provider } from './slots';

const HEADER_NAME = /^[\w!#$%&'*+.^`|~-]+$/;
const HEADER_VALUE = /^[\x20-\x7e]*$/;

/** A credential, ready to use. */
export interface Account {
	provider: Provider;
	protocol: Protocol;
	vendor: string;
	root: URL;
	headers: Record<string, string>;
	secrets: string[];
	allowedDomains?: string;
}

/** Keeps the base URL's query, which Azure needs for its `api-version`. */
export function endpoint(
	{ root }: Account,
	path: string,
	query: Record<string, string> = {},
): string {
	const url = new URL(root);
	url.pathname = root.pathname.replace(/\/$/, '') + path;
	for (const [name, value] of Object.entries(query)) url.searchParams.set(name, value);
	return url.href;
}

export function openAccount(
	provider: Provider,
	credential: JsonObject,
): Account | { problem: string } {
	const { protocol, defaultBaseUrl, label } = SLOTS[provider];
	const problem = (text: string) => ({ problem: `The ${label} credential ${text}.` });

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

	const inUrl = [root.password, root.searchParams.get('key') ?? ''];
	return {
		provider,
		protocol,
		root,
		vendor: protocol.vendor(root),
		headers: { ...protocol.headers(apiKey), ...(headerName && { [headerName]: headerValue }) },
		secrets: [apiKey, cleanKey(headerValue), ...inUrl].filter(Boolean),
		allowedDomains: allowedDomainsOf(credential),
	};
}

/** n8n adds these two fields to a credential. Its other modes concern the HTTP Request node only. */
export const allowedDomainsOf = (credential: JsonObject): string | undefined =>
	credential.allowedHttpRequestDomains === 'domains'
		? asString(credential.allowedDomains)
		: undefined;
