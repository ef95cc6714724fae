import { messageOf } from '../../base/text';
import type { Failure } from '../../chat/failures';
import { ReplyTooLargeError } from '../../outbound/http';
import { adviceFor, networkFault, type Advice } from '../../outbound/networkFault';

/** n8n stops these calls before they leave, so they say nothing about the provider. */
const BARRED: Advice = [
	[/ssrf/i, "is blocked by n8n's SSRF protection. Add it to N8N_SSRF_ALLOWED_HOSTNAMES"],
	[/domain not allowed/i, "is not among the credential's allowed domains"],
];

export function unreachable(host: string, error: unknown): Failure {
	const message = messageOf(error);
	if (error instanceof ReplyTooLargeError) {
		return {
			reason: 'bad_response',
			message: `${message}. Check the Base URL, or set Maximum Number of Tokens.`,
		};
	}
	const fault = networkFault(error);
	const bar = fault ? undefined : adviceFor(error, BARRED);
	return {
		reason: bar ? 'not_configured' : 'network_error',
		message: `The server at ${host} ${fault ?? bar ?? `failed: ${message}`}.`,
	};
}
