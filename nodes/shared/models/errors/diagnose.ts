import { searchableText, type Prompt } from '../../chat/conversation';
import type { Failure } from '../../chat/failures';
import type { ResponseHeaders } from '../../outbound/http';
import { CAUSES, type Cause } from './causes';
import { classify } from './classify';
import { errorInside } from '../../protocols/errorEnvelopes';
import { readProviderError } from './providerError';
import { retryAfterMs, statedWaitMs } from './retryTime';

export interface Received {
	status: number;
	headers: ResponseHeaders;
	text: string;
	/** The parsed text, whatever the content type said. Undefined if it is not JSON. */
	json: unknown;
}

/** Its message still needs scrubbing. */
export interface Diagnosis extends Failure {
	/** The provider's objection to a request that it read and did not accept. */
	objection?: string;
	/** Whether an answer that was cut off would have had room with less thinking. */
	isCutByThinking?: boolean;
}

const isWebPage = ({ text }: Received): boolean => text.trimStart().startsWith('<');

/** An API answers in JSON, so a page with one of these statuses comes from a proxy in front of it. */
const AS_WEB_PAGE: Partial<Record<Cause, Cause>> = {
	badKey: 'gatePage',
	noAccess: 'gatePage',
	down: 'downPage',
	wrongAddress: 'webPage',
};

function refine(cause: Cause, received: Received): Cause {
	// Mistral gives an account without a plan a rate limit of zero.
	const hasNoPlan = received.headers['x-ratelimit-limit-req-minute'] === '0';
	if (cause === 'rateLimited' && hasNoPlan) return 'noPlan';
	return (isWebPage(received) && AS_WEB_PAGE[cause]) || cause;
}

function explain(cause: Cause, vendor: string): Failure {
	const [reason, advice] = CAUSES[cause];
	return { reason, message: advice(vendor) };
}

/** What a reply says went wrong, in its status or inside a 200. Undefined if it claims success. */
export function diagnose(
	received: Received,
	vendor: string,
	prompt?: Prompt,
): Diagnosis | undefined {
	const { status, headers, text, json } = received;
	const inside = status < 300 ? errorInside(json) : undefined;
	if (status < 300 && !inside) return undefined;

	// A web page says nothing useful, and a proxy's shows the caller's address.
	const plainText = json === undefined && !isWebPage(received) ? text : '';
	const providerError = readProviderError(status, inside ?? json, plainText);
	const cause = refine(classify(providerError, prompt && searchableText(prompt)), received);
	const { reason, message } = explain(cause, vendor);
	const { param, codes, message: said } = providerError;
	const now = Date.now();
	const waitMs = reason === 'server_error' ? retryAfterMs(headers, now) : undefined;
	return {
		reason,
		message: said ? `${message} It said: ${said}` : message,
		...(waitMs !== undefined && { waitMs }),
		...(cause === 'rateLimited' && { waitMs: statedWaitMs(headers, providerError, now) }),
		...(cause === 'notAccepted' && { objection: `${param} ${said}` }),
		...(cause === 'schemaLimited' && { objection: `schema${codes}${said}` }),
	};
}

/** Why a 200 holds nothing that the protocol knows. */
export function unreadable(received: Received, vendor: string): Failure {
	if (received.text.trim() === '') return explain('blank', vendor);
	return explain(isWebPage(received) ? 'webPage' : 'foreignBody', vendor);
}
