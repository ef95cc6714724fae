import type { Failure } from '../../engine/failures';
import type { ResponseHeaders } from '../../outbound/http';
import { CAUSES, type Cause } from './causes';
import { classify } from './classify';
import { errorInside, readProviderError } from './providerError';
import { statedWaitMs } from './retryTime';

export interface Received {
	status: number;
	headers: ResponseHeaders;
	text: string;
	/** The parsed text, whatever the content type said. Undefined if it is not JSON. */
	json: unknown;
	/** The body of the request. */
	asked?: string;
}

/** Its message still needs scrubbing. */
export interface Diagnosis extends Failure {
	/** The provider's objection to a request that it read and did not accept. */
	objection?: string;
}

const isWebPage = ({ text }: Received): boolean => text.trimStart().startsWith('<');

function explain(cause: Cause, vendor: string): Failure {
	const [reason, advice] = CAUSES[cause];
	return { reason, message: advice(vendor) };
}

/** What a reply says went wrong, in its status or inside a 200. Undefined if it claims success. */
export function diagnose(received: Received, vendor: string, now: number): Diagnosis | undefined {
	const { status, headers, text, json } = received;
	const inside = status < 300 ? errorInside(json) : undefined;
	if (status < 300 && !inside) return undefined;

	// A web page says nothing useful, and a proxy's shows the caller's address.
	const plainText = json === undefined && !isWebPage(received) ? text : '';
	const providerError = readProviderError(status, inside ?? json, plainText);
	const cause = classify(providerError, received.asked);
	const shown = cause === 'wrongAddress' && isWebPage(received) ? 'webPage' : cause;
	const { reason, message } = explain(shown, vendor);
	return {
		reason,
		message: providerError.message ? `${message} It said: ${providerError.message}` : message,
		...(cause === 'rateLimited' && { waitMs: statedWaitMs(headers, providerError, now) }),
		...(cause === 'notAccepted' && {
			objection: `${providerError.param} ${providerError.message}`,
		}),
	};
}

/** Why a 200 holds nothing that the protocol knows. */
export function unreadable(received: Received, vendor: string): Failure {
	const text = received.text.trimStart();
	if (text === '') return explain('blank', vendor);
	if (/^(data|event):/.test(text)) return explain('eventStream', vendor);
	return explain(isWebPage(received) ? 'webPage' : 'foreignBody', vendor);
}
