import { LogLevel, WebClient, type FetchFunction } from '@slack/web-api';
import { systemClock, TIMED_OUT, within } from '../base/clock';
import { asObject, asString, type JsonObject } from '../base/json';
import { messageOf } from '../base/text';
import { retryAfterMs } from '../models/errors/retryTime';
import { allowedDomainsOf, readText, type Http, type HttpResponse } from '../outbound/http';
import { networkFault } from '../outbound/networkFault';
import { cleanKey, cleanUrl } from '../outbound/pasted';
import { scrubMessage } from '../outbound/secrets';
import { TIMED_OUT_PROBLEM, TIMEOUT_MS } from './delivery';
import type { Delivery, Post, Undelivered } from './delivery';

export const SLACK_API_URL = 'https://slack.com/api/';

const NEW_TOKEN = `Copy the app's "Bot User OAuth Token" (xoxb-…) from its OAuth & Permissions page into the credential`;
const INVITE = 'invite the app to it, by typing /invite and its name there';
const CANNOT_POST =
	'Ask an admin of the workspace to let the app post there, or pick another channel';
const ADD_SCOPE =
	'the token lacks the scope chat:write. Add it under Bot Token Scopes, and reinstall the app';
const SLACKS_OWN = "Nothing needs mending here: see Slack's status page";

const RATE_LIMITED =
	"Slack's rate limit was reached. If this lasts, give the alerts an app of their own";

/** With these, Slack takes a message in the channel but not in the thread. */
const THREAD_ERRORS = [
	'restricted_action_thread_locked',
	'restricted_action_non_threadable_channel',
	'cannot_reply_to_message',
	'thread_not_found',
];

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
	['ratelimited', RATE_LIMITED],
	['rate_limited', RATE_LIMITED],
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

const codeOf = (error: unknown): string => asString(asObject(asObject(error).data).error);

function explain(error: unknown): string {
	const { data, statusCode, original } = asObject(error);
	const code = codeOf(error);
	if (ADVICE.has(code)) return `${ADVICE.get(code)} (${code})`;
	if (/^[a-z]+(_[a-z]+)+$/.test(code)) {
		return `Slack refused it (${code}). Look that up in Slack's API reference, under chat.postMessage`;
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
): Promise<T | Undelivered> {
	const token = cleanKey(asString(credential.accessToken));
	const url = cleanUrl(asString(credential.baseUrl).trim() || SLACK_API_URL);
	if (!url)
		return { problem: `the base URL is not an http or https address. Set it to ${SLACK_API_URL}` };
	if (url.pathname === '/' && url.hostname.endsWith('slack.com')) url.pathname = '/api/';

	let last: HttpResponse | undefined;
	const watched: Http = async (request) => (last = await http(request));
	const call = ({ signal }: AbortController) =>
		use(
			new WebClient(token, {
				slackApiUrl: url.href,
				fetch: fetchThrough(watched, signal, allowedDomainsOf(credential)),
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
		return { problem: `${TIMED_OUT_PROBLEM}. ${advice}` };
	} catch (error) {
		const problem = last?.status === 429 ? RATE_LIMITED : scrubMessage(explain(error), [token]);
		return { problem, waitMs: last && retryAfterMs(last.headers, Date.now()) };
	}
}

export function postToSlack(
	http: Http,
	credential: JsonObject,
	channel: string,
	{ event, text, replyTo }: Post,
): Promise<Delivery> {
	const message = { channel, text, unfurl_links: false, unfurl_media: false };
	return withSlack(http, credential, async ({ chat }) => {
		// Nodes that share a chain may post to different channels.
		if (replyTo?.channel === channel) {
			// A recovery shows in the channel too.
			const reply = { ...message, thread_ts: replyTo.ts, reply_broadcast: event === 'recovered' };
			try {
				await chat.postMessage(reply);
				return {};
			} catch (error) {
				if (!THREAD_ERRORS.includes(codeOf(error))) throw error;
			}
		}
		const { ts = '' } = await chat.postMessage(message);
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
