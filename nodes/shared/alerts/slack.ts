import { LogLevel, WebClient, type FetchFunction } from '@slack/web-api';
import { systemClock, TIMED_OUT, within } from '../base/clock';
import { asObject, asString, type JsonObject } from '../base/json';
import { messageOf, seconds } from '../base/text';
import { allowedDomainsOf, readText, type Http } from '../outbound/http';
import { cleanKey, cleanUrl } from '../outbound/pasted';
import { scrubMessage } from '../outbound/secrets';

export const SLACK_API_URL = 'https://slack.com/api/';
/** A little under the promised 2 s. */
const TIMEOUT_MS = 1800;

const ADVICE = new Map([
	['invalid_auth', 'the token was refused'],
	['not_authed', 'the credential has no token'],
	['token_revoked', 'the token was revoked'],
	['account_inactive', 'the app was removed from the workspace'],
	['channel_not_found', 'the channel was not found. Check its name, and invite the app to it'],
	['not_in_channel', 'the app is not in the channel. Invite it'],
	['is_archived', 'the channel is archived'],
	['missing_scope', 'the token lacks the scope chat:write'],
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
	const { data, statusCode, original } = asObject(error);
	const code = asString(asObject(data).error);
	if (ADVICE.has(code)) return `${ADVICE.get(code)} (${code})`;
	if (original) return `it cannot be reached (${messageOf(original)}). Check the base URL`;
	// A body that is not Slack's ends up whole in the place of the code.
	const isElsewhere = /[<\s]/.test(code) || Number(statusCode) < 500;
	return isElsewhere ? "this address is not Slack's API. Check the base URL" : messageOf(error);
}

/** Resolves to what went wrong, if anything did. */
async function withSlack(
	http: Http,
	credential: JsonObject,
	use: (client: WebClient) => Promise<string | undefined>,
): Promise<string | undefined> {
	const token = cleanKey(asString(credential.accessToken));
	const url = cleanUrl(asString(credential.baseUrl).trim() || SLACK_API_URL);
	if (!url) return 'the base URL is not an http or https address';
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
		const problem = await within(TIMEOUT_MS, { clock: systemClock }, call);
		return problem === TIMED_OUT ? `it timed out after ${seconds(TIMEOUT_MS)}` : problem;
	} catch (error) {
		return scrubMessage(explain(error), [token]);
	}
}

export function postToSlack(http: Http, credential: JsonObject, channel: string, text: string) {
	return withSlack(http, credential, async ({ chat }) => {
		await chat.postMessage({ channel, text, unfurl_links: false, unfurl_media: false });
		return undefined;
	});
}

/** Proves the token and its scope without posting. Only a message can prove the channel. */
export function findSlackProblem(http: Http, credential: JsonObject) {
	return withSlack(http, credential, async ({ auth }) => {
		const scopes = (await auth.test()).response_metadata?.scopes;
		return !scopes || scopes.includes('chat:write') ? undefined : ADVICE.get('missing_scope');
	});
}
