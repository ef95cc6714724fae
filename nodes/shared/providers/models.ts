import type { Failure } from '../engine/failures';
import { endpoint, type Account } from './account';
import { diagnose, unreadable, type Received } from './errors/diagnose';
import { exchange } from './exchange';
import type { Http } from '../outbound/http';
import type { ModelPage } from './protocol';
import { scrubMessage } from '../outbound/secrets';

const TIMEOUT_MS = 15_000;

const NO_LIST: Failure = {
	reason: 'bad_response',
	message: "This address has no list of models. Check the credential's base URL: is /v1 missing?",
};

async function get<T>(
	http: Http,
	account: Account,
	url: string,
	read: (received: Received) => T | undefined,
): Promise<T | { problem: string }> {
	const problem = ({ message }: Failure) => ({ problem: scrubMessage(message, account.secrets) });
	const received = await exchange(http, account, { url, signal: AbortSignal.timeout(TIMEOUT_MS) });
	if ('reason' in received) return problem(received);
	const failure = diagnose(received, account.vendor, Date.now());
	if (failure) return problem(failure.reason === 'model_not_found' ? NO_LIST : failure);
	return read(received) ?? problem(unreadable(received, account.vendor));
}

export function listModels(
	http: Http,
	account: Account,
	cursor?: string,
): Promise<ModelPage | { problem: string }> {
	const { protocol } = account;
	const url = endpoint(account, '/models', protocol.modelsQuery(cursor));
	return get(http, account, url, ({ json }) => protocol.readModels(json));
}

/** Proves the address and the key, at no cost. It cannot prove that the account has credit. */
export async function findAccountProblem(
	http: Http,
	account: Account,
): Promise<string | undefined> {
	const path = account.protocol.keyCheckPath?.(account.root);
	const checked = path
		? await get(http, account, endpoint(account, path), ({ json }) => (json ? { json } : undefined))
		: await listModels(http, account);
	return 'problem' in checked ? checked.problem : undefined;
}
