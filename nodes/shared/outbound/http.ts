import type { Readable } from 'node:stream';
import { asString, type JsonObject } from '../base/json';

const LARGEST_REPLY_MB = 16;
export const LARGEST_REPLY_BYTES = LARGEST_REPLY_MB * 1024 * 1024;
const UTF_8 = new TextDecoder();

export interface HttpRequest {
	method: 'GET' | 'POST';
	url: string;
	headers: Record<string, string>;
	body?: string;
	signal: AbortSignal;
	/** A comma-separated list, when the credential may be sent to some domains only. */
	allowedDomains?: string;
}

/** Names are in lower case. */
export type ResponseHeaders = Record<string, unknown>;

export interface HttpResponse {
	status: number;
	headers: ResponseHeaders;
	body: Readable;
}

/** Resolves for any status, follows no redirect, and has no time limit but the signal. */
export type Http = (request: HttpRequest) => Promise<HttpResponse>;

export class ReplyTooLargeError extends Error {
	constructor(limit = `${LARGEST_REPLY_MB} MB`) {
		super(`The reply is over the limit of ${limit} and was cut off`);
	}
}

/** Leaving the loop early closes the socket. */
export async function readText({ body }: HttpResponse): Promise<string> {
	const chunks = [];
	let bytes = 0;
	for await (const chunk of body as AsyncIterable<Buffer>) {
		bytes += chunk.length;
		if (bytes > LARGEST_REPLY_BYTES) throw new ReplyTooLargeError();
		chunks.push(chunk);
	}
	return UTF_8.decode(Buffer.concat(chunks));
}

/** n8n adds these two fields to a credential. Its other modes concern the HTTP Request node only. */
export const allowedDomainsOf = (credential: JsonObject): string | undefined =>
	credential.allowedHttpRequestDomains === 'domains'
		? asString(credential.allowedDomains)
		: undefined;
