import { parseJson } from '../../base/json';
import type { Failure } from '../../chat/failures';
import { readText, type Http } from '../../outbound/http';
import { scrubMessage } from '../../outbound/secrets';
import type { ProviderConfig } from './config';
import { CAUSES, type Cause } from '../errors/causes';
import { diagnose, unreadable, type Received } from '../errors/diagnose';
import { unreachable } from '../errors/network';
import { send } from './send';

const TIMEOUT_MS = 15_000;

const CHECK_ADDRESS =
	"does not answer as this kind of API does. Check the credential's Base URL and key.";

/** In place of advice about a row, its model or the node's options, of which a credential has none. */
const WITHOUT_A_ROW: Array<[Cause, string]> = [
	['notAccepted', CHECK_ADDRESS],
	['foreignBody', CHECK_ADDRESS],
	['noModel', CHECK_ADDRESS],
	['noAccess', 'denied access. Check that the key is active.'],
	['rateLimited', 'is rate-limiting this key. Try again in a moment.'],
];

const withoutRow = (message: string, vendor: string): string =>
	WITHOUT_A_ROW.reduce(
		(text, [cause, advice]) => text.replace(CAUSES[cause][1](vendor), () => `${vendor} ${advice}`),
		message,
	);

/** `received` is missing if the server could not be reached. */
export interface FailedQuery {
	failure: Failure;
	received?: Received;
}

/** A small call that no model answers. `read` gives undefined for a body that it does not know. */
export async function query<T>(
	http: Http,
	config: ProviderConfig,
	request: { url: string; body?: string },
	read: (json: unknown) => T | undefined,
): Promise<{ value: T } | FailedQuery> {
	const scrubbed = (failure: Failure) => ({
		...failure,
		message: scrubMessage(withoutRow(failure.message, config.vendor), config.secrets),
	});
	let received;
	try {
		const signal = AbortSignal.timeout(TIMEOUT_MS);
		const response = await send(http, config, { ...request, signal });
		const text = await readText(response);
		received = { status: response.status, headers: response.headers, text, json: parseJson(text) };
	} catch (error) {
		return { failure: scrubbed(unreachable(config.root.host, error)) };
	}
	const failure = diagnose(received, config.vendor);
	const value = failure ? undefined : read(received.json);
	if (value !== undefined) return { value };
	return { failure: scrubbed(failure ?? unreadable(received, config.vendor)), received };
}
