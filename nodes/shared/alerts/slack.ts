import { LogLevel, WebClient, type FetchFunction } from '@slack/web-api';
import { systemClock, TIMED_OUT, within } from '../base/clock';
import { asObject, asString, type JsonObject } from '../base/json';
import { messageOf, seconds } from '../base/text';
import { allowedDomainsOf, readText, type Http } from '../outbound/http';
import { networkFault } from '../outbound/networkFault';
import { cleanKey, cleanUrl } from '../outbound/pasted';
import { scrubMessage } from '../outbound/secrets';
import type { Delivery, Post } from './delivery';

export const SLACK_API_URL = 'https://slack.com/api/';
/** A little under the promised 2 s. */
const TIMEOUT_MS = 1800;

const NEW_TOKEN = `Copy the app's "Bot User OAuth Token" (xoxb-…) from its OAuth & Permissions page into the credential`;
const INVITE = 'invite the app to it, by typing /invite and its name there';
const CANNOT_POST =
	'Ask an admin of the workspace to let the app post there, or pick another channel';
const ADD_SCOPE =
	'the token lacks the scope chat:write. Add it under Bot Token Scopes, and reinstall the app';
const SLACKS_OWN = "Nothing needs mending here: see Slack's status page";

/** Slack's error codes, each with its cause and its fix. */
const ADVICE = new Map([
	['invalid_auth', `the token was refused. ${NEW_TOKEN}`],
	['not_authed', `the credential has no token. ${NEW_TOKEN}`],
	['not_allowed_token_type', `this kind of token cannot post. ${NEW_TOKEN}`],
	['token_revoked', `the token was revoked. Reinstall the app. ${NEW_TOKEN}`],
	['token_expired', 'the token has expired. Use an app that has no token rotation'],
	['account_inactive', `the app was removed from the workspace. Reinstall it. ${NEW_TOKEN}`],
	['missing_scope', ADD_SCOPE],
	['channel_not_found', `the channel was not found. Check its name, and ${INVITE}`],
	['not_in_channel', `the app is not in the channel, so ${INVITE}`],
	['is_archived', 'the channel is archived. Unarchive it, or pick another'],
	['no_permission', `the app may not post in the channel. ${CANNOT_POST}`],
	['restricted_action', `the workspace restricts who may post. ${CANNOT_POST}`],
	['restricted_action_read_only_channel', `the channel is read-only. ${CANNOT_POST}`],
	['unknown_method', "this address is not Slack's API. Check the base URL"],
	['internal_error', `Slack is failing. ${SLACKS_OWN}`],
	['service_unavailable', `Slack is failing. ${SLACKS_OWN}`],
]);

/** Through `http`, so that n8n's proxy and SSRF settings hold for Slack too. */
function fetchThrough(http: Http, signal: AbortSignal, allowedDomains?: string): FetchFunction {
	return async (url, { headers = {}, body } = {}) => {
		const request = { url: String(url), headers, body: asString(body), signal, allowedDomains };
		const response = await http({ ...request, method: 'POST' });
		const received = Object.entries(response.headers).map(([name, value]) => [name, String(value)]);
		return new Response(await readText(response), { status: response.status, headers: received });
	};
}

function explain(error: unknown): string {
	const { data, statusCode, original, retryAfter } = asObject(error);
	const code = asString(asObject(data).error);
	if (ADVICE.has(code)) return `${ADVICE.get(code)} (${code})`;
	if (/^[a-z]+(_[a-z]+)+$/.test(code)) {
		return `Slack refused it (${code}). Look that up in Slack's API reference, under chat.postMessage`;
	}
	if (retryAfter !== undefined) {
		return "Slack's rate limit was reached. If this lasts, give the alerts an app of their own";
	}
	if (original) {
		const fault = networkFault(original);
		return fault
			? `its server ${fault}`
			: `it cannot be reached (${messageOf(original)}). Check the base URL`;
	}
	if (Number(statusCode) >= 500)
		return `Slack is failing (HTTP ${Number(statusCode)}). ${SLACKS_OWN}`;
	// A body that is not Slack's ends up whole in the place of the code.
	return data || statusCode
		? "this address is not Slack's API. Check the base URL"
		: messageOf(error);
}

async function withSlack<T>(
	http: Http,
	credential: JsonObject,
	use: (client: WebClient) => Promise<T>,
): Promise<T | { problem: string }> {
	const token = cleanKey(asString(credential.accessToken));
	const url = cleanUrl(asString(credential.baseUrl).trim() || SLACK_API_URL);
	if (!url)
		return { problem: `the base URL is not an http or https address. Set it to ${SLACK_API_URL}` };
	if (url.pathname === '/' && url.hostname.endsWith('slack.com')) url.pathname = '/api/';

	const call = (signal: AbortSignal) =>
		use(
			new WebClient(token, {
				slackApiUrl: url.href,
				fetch: fetchThrough(http, signal, allowedDomainsOf(credential)),
				// Left to itself, the client retries for half an hour and sits out rate limits.
				retryConfig: { retries: 0 },
				rejectRateLimitedCalls: true,
				logLevel: LogLevel.ERROR,
			}),
		);
	try {
		const outcome = await within(TIMEOUT_MS, { clock: systemClock }, call);
		if (outcome !== TIMED_OUT) return outcome;
		const advice = "Check that n8n's firewall or proxy lets it reach Slack";
		return { problem: `it timed out after ${seconds(TIMEOUT_MS)}. ${advice}` };
	} catch (error) {
		return { problem: scrubMessage(explain(error), [token]) };
	}
}

export function postToSlack(
	http: Http,
	credential: JsonObject,
	channel: string,
	{ text, replyTo, isBroadcast = false }: Post,
): Promise<Delivery> {
	const message = { channel, text, unfurl_links: false, unfurl_media: false };
	return withSlack(http, credential, async ({ chat }) => {
		// Nodes that share a chain may post to different channels.
		const { ts = '' } = await chat.postMessage(
			replyTo?.channel === channel
				? { ...message, thread_ts: replyTo.ts, reply_broadcast: isBroadcast }
				: message,
		);
		return { thread: { channel, ts } };
	});
}

/** Proves the token and its scope without posting. Only a message can prove the channel. */
export async function findSlackProblem(http: Http, credential: JsonObject) {
	const { problem } = await withSlack(http, credential, async ({ auth }) => {
		const scopes = (await auth.test()).response_metadata?.scopes;
		return { problem: !scopes || scopes.includes('chat:write') ? undefined : ADD_SCOPE };
	});
	return problem;
}
