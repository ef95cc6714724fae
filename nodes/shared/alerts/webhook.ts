import { systemClock, TIMED_OUT, within } from '../base/clock';
import { retryAfterMs } from '../models/errors/retryTime';
import type { Http, HttpResponse } from '../outbound/http';
import { barredByN8n, networkFault } from '../outbound/networkFault';
import { cleanUrl } from '../outbound/pasted';
import type { Occasion } from './compose';
import { TIMED_OUT_PROBLEM, TIMEOUT_MS, type Delivery, type Destination } from './delivery';

const BAD_URL =
	'The Alert Webhook URL is not an http or https address, so no alert is posted to it.';

function adviceFor(status: number): string {
	if (status === 429 || status >= 500) return 'A later request tries again';
	if (status < 400) return 'Redirects are not followed, so enter the address that it leads to';
	if (status === 401 || status === 403) return 'Check the secret in the URL';
	return 'Check the URL. A Webhook node must take POST, and its workflow must be published';
}

function deliveryOf({ status, headers }: HttpResponse): Delivery {
	if (status >= 200 && status < 300) return {};
	const problem = `it answered HTTP ${status}. ${adviceFor(status)}`;
	return { problem, waitMs: retryAfterMs(headers, Date.now()) };
}

/** The URL may hold a secret, which a reply or an error may quote. So neither is ever passed on. */
async function postJson(http: Http, { href: url }: URL, json: object): Promise<Delivery> {
	const headers = { 'content-type': 'application/json' };
	const request = { method: 'POST', url, headers, body: JSON.stringify(json) } as const;
	try {
		const response = await within(TIMEOUT_MS, { clock: systemClock }, (call) =>
			// The reply's body is not read, so its socket must be closed.
			http({ ...request, signal: call.signal }).finally(() => call.abort()),
		);
		if (response !== TIMED_OUT) return deliveryOf(response);
		return { problem: `${TIMED_OUT_PROBLEM}. Set the receiver to respond immediately` };
	} catch (error) {
		const fault = networkFault(error) ?? barredByN8n(error) ?? 'cannot be reached. Check the URL';
		return { problem: `its server ${fault}` };
	}
}

/** A URL that cannot work is told of at once, and not in the first outage. */
export function webhookOf(
	{ policy, origin, result }: Occasion,
	http: Http,
): Destination | undefined {
	if (!policy.alertWebhookUrl) return undefined;
	const url = cleanUrl(policy.alertWebhookUrl);
	if (!url) return void result.warnings.push(BAD_URL);
	const send: Destination['send'] = ({ id, event, text, raisedAt, executionUrl }) =>
		postJson(http, url, {
			id,
			event,
			text,
			chain: policy.chainName,
			workflow: origin.workflowName ?? null,
			workflow_id: origin.workflowId ?? null,
			execution_url: executionUrl ?? null,
			raised_at: new Date(raisedAt).toISOString(),
		});
	return { kind: 'webhook', label: 'the Alert Webhook URL', send };
}
