import { messageOf } from '../../base/text';
import type { Failure } from '../../chat/failures';
import { ReplyTooLargeError } from '../../outbound/http';
import { barredByN8n, networkFault } from '../../outbound/networkFault';

export function unreachable(host: string, error: unknown): Failure {
	const message = messageOf(error);
	if (error instanceof ReplyTooLargeError) {
		return {
			reason: 'bad_response',
			message: `${message}. Check the Base URL, or set Maximum Number of Tokens.`,
		};
	}
	const fault = networkFault(error);
	const bar = fault ? undefined : barredByN8n(error);
	return {
		reason: bar ? 'not_configured' : 'network_error',
		message: `The server at ${host} ${fault ?? bar ?? `failed: ${message}`}.`,
	};
}
