import { asObject, asString } from '../base/json';
import { messageOf } from '../base/text';

type Advice = Array<[pattern: RegExp, advice: string]>;

/** n8n's helpers may pass on only the message, so each pattern knows the words as well as the code. */
const FAULTS: Advice = [
	[/ECONNREFUSED/, 'refused the connection. Check that it is running, and its address and port'],
	[/ENOTFOUND|EAI_AGAIN/, 'was not found in DNS. Check the address'],
	[
		/wrong version number|packet length too long/i,
		'does not speak TLS on this port. Try http:// in the address',
	],
	[
		/CERT_HAS_EXPIRED|certificate has expired/,
		'has a certificate that has expired. Its owner must renew it',
	],
	[/ALTNAME|altnames/, 'has a certificate for another name. Use that name in the address'],
	[/certificate[ _]required/i, 'asks for a client certificate, which cannot be sent'],
	[
		/EPROTO|ERR_SSL|SSL routines|before secure TLS/,
		'could not set up a secure connection. Check the address and port, and whether it should start with http://',
	],
	[
		/CERT|SELF_SIGNED|UNABLE_TO_VERIFY|certificate/,
		'has a certificate that is not trusted. For a private authority, set NODE_EXTRA_CA_CERTS',
	],
	[/ECONNRESET|EPIPE|hang up|aborted/, 'closed the connection mid-way. This usually passes'],
	[/ETIMEDOUT|UNREACH|timeout/i, 'cannot be reached. Check the network and any firewall'],
];

/** n8n stops these calls before they leave, so they say nothing about the server. */
const BARRED: Advice = [
	[/ssrf/i, "is blocked by n8n's SSRF protection. Add it to N8N_SSRF_ALLOWED_HOSTNAMES"],
	[/domain not allowed/i, "is not among the credential's allowed domains"],
];

/** Only the message and the code of the error are read: the rest of it holds the request's key. */
function adviceFor(error: unknown, table: Advice): string | undefined {
	const { code, name, cause } = asObject(error);
	const clues = [code, name, asObject(cause).code, messageOf(error)].map(asString).join(' ');
	return table.find(([pattern]) => pattern.test(clues))?.[1];
}

/** What went wrong on the way to a server, worded to follow its name. */
export const networkFault = (error: unknown): string | undefined => adviceFor(error, FAULTS);

export const barredByN8n = (error: unknown): string | undefined => adviceFor(error, BARRED);
