import { asObject, asString } from '../../base/json';
import { messageOf } from '../../base/text';
import type { Failure } from '../../chat/failures';
import { ReplyTooLargeError } from '../../outbound/http';

const ADVICE: Array<[pattern: RegExp, advice: string]> = [
	[/ECONNREFUSED/, 'refused the connection. Check that it is running, and its address and port'],
	[/ENOTFOUND|EAI_AGAIN/, 'was not found in DNS. Check the address'],
	[/ECONNRESET|EPIPE|hang up|aborted/, 'closed the connection mid-way. This usually passes'],
	[/ETIMEDOUT|UNREACH|timeout/i, 'cannot be reached. Check the network and any firewall'],
	[/EPROTO|wrong version number/, 'does not speak TLS on this port. Try http:// in the address'],
	[
		/CERT|SELF_SIGNED|UNABLE_TO_VERIFY/,
		'has a certificate that is not trusted. For a private authority, set NODE_EXTRA_CA_CERTS',
	],
];

/** n8n stops these calls before they leave, so they say nothing about the provider. */
const BARRED: typeof ADVICE = [
	[/ssrf/i, "is blocked by n8n's SSRF protection. Add it to N8N_SSRF_ALLOWED_HOSTNAMES"],
	[/domain not allowed/i, "is not among the credential's allowed domains"],
];

/** Only the message and the code of the error are read: the rest of it holds the request's key. */
export function unreachable(host: string, error: unknown): Failure {
	const message = messageOf(error);
	if (error instanceof ReplyTooLargeError) {
		return {
			reason: 'bad_response',
			message: `${message}. Check the Base URL, or set Maximum Number of Tokens (maxTokens).`,
		};
	}
	const { code, name, cause } = asObject(error);
	const clues = [code, name, asObject(cause).code, message].map(asString).join(' ');
	const adviceIn = (table: typeof ADVICE) => table.find(([pattern]) => pattern.test(clues))?.[1];
	const fault = adviceIn(ADVICE);
	const bar = fault ? undefined : adviceIn(BARRED);
	return {
		reason: bar ? 'not_configured' : 'network_error',
		message: `The server at ${host} ${fault ?? bar ?? `failed: ${message}`}.`,
	};
}
