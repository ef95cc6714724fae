import { asObject, asString, isObject, parseJson, type JsonObject } from '../../base/json';
import { messageOf } from '../../base/text';
import type { Failure } from '../../chat/failures';
import type { Received } from '../errors/diagnose';
import { unreachable } from '../errors/network';

const DEEPEST_CAUSE = 8;

const NETWORK_CODE = /^(E[A-Z_]+$|UND_ERR|ERR_|CERT|UNABLE_TO|SELF_SIGNED|DEPTH_ZERO)/;
const NETWORK_WORDS =
	/fetch failed|connection error|terminated|timed out|aborted|socket|ssrf|(in|from|parse)( the)? stream/i;

/** An integration trips over a reply that lacks a part, which is how some filters end one. */
const UNREAD: Failure = {
	reason: 'bad_response',
	message: 'The connected node could not read the reply, which a content filter may have stopped.',
	countsAs: 'success',
};

/** An error and its causes, outermost first: n8n wraps LangChain's, which wraps the vendor SDK's. */
function causesOf(error: unknown): JsonObject[] {
	const causes = [];
	for (let one = error; isObject(one) && causes.length < DEEPEST_CAUSE; one = one.cause) {
		causes.push(one);
	}
	return causes;
}

function statusOf(error: JsonObject): number | undefined {
	const { status, statusCode, status_code, $metadata, response } = error;
	return [status, statusCode, status_code, asObject($metadata).httpStatusCode]
		.concat(asObject(response).status)
		.map(Number)
		.find((code) => code >= 300 && code < 600);
}

function headersOf({ headers, $response, response }: JsonObject): Received['headers'] {
	const sent = headers ?? asObject($response ?? response).headers;
	// Not `instanceof`, since an SDK may bring a class of its own.
	const isList = typeof asObject(sent).entries === 'function';
	return isList ? Object.fromEntries(sent as Headers) : asObject(sent);
}

/** The provider's error body, as far as the SDK has kept it. */
function bodyOf({ error, body, name, message, errorDetails }: JsonObject): unknown {
	if (isObject(error)) return 'error' in error ? error : { error };
	// Google's SDK puts the address before the provider's words.
	const words = asString(message).replace(/^\[Google.*?\[\d{3} [^\]]*\] /, '');
	return (
		parseJson(asString(body)) ?? { error: { type: name, message: words, details: errorDetails } }
	);
}

/**
 * Turns what a connected model threw back into the reply that its provider sent, so that it is read
 * as any row's. A failure, if no reply came.
 */
export function receivedIn(error: unknown, host: string, hasBegun: boolean): Received | Failure {
	const causes = causesOf(error);
	const answered = causes.findLast(statusOf);
	const root = answered ?? causes.at(-1) ?? { message: messageOf(error) };
	const isFromProvider = answered !== undefined || isObject(root.error) || '$fault' in root;
	if (!isFromProvider) {
		const isNetwork = ({ code, message }: JsonObject) =>
			NETWORK_CODE.test(asString(code)) || NETWORK_WORDS.test(asString(message));
		if (causes.some(isNetwork)) return unreachable(host, root);
		if (root.name === 'TypeError') return UNREAD;
	}
	// What the integration objects to before any call is like a 400. The rest came inside a 200.
	const status = statusOf(root) ?? (isFromProvider || hasBegun ? 200 : 400);
	return { status, headers: headersOf(root), text: '', json: bodyOf(root) };
}
