import { parseJson } from '../base/json';
import type { Failure } from '../engine/failures';
import { readText, type Http } from '../outbound/http';
import { scrubMessage } from '../outbound/secrets';
import type { ModelPage } from './apiFormat';
import { endpoint, type ProviderConfig } from './config';
import { diagnose, explain, unreadable, type Received } from './errors/diagnose';
import { unreachable } from './errors/network';
import { send } from './send';

const TIMEOUT_MS = 15_000;

async function get<T>(
	http: Http,
	config: ProviderConfig,
	url: string,
	read: (received: Received) => T | undefined,
): Promise<T | { problem: string }> {
	const problem = ({ message }: Failure) => ({ problem: scrubMessage(message, config.secrets) });
	let received;
	try {
		const response = await send(http, config, { url, signal: AbortSignal.timeout(TIMEOUT_MS) });
		const text = await readText(response);
		received = { ...response, text, json: parseJson(text) };
	} catch (error) {
		return problem(unreachable(config.root.host, error));
	}
	const failure = diagnose(received, config, Date.now());
	if (failure)
		return problem(failure.reason === 'model_not_found' ? explain('noModelList', config) : failure);
	return read(received) ?? problem(unreadable(received, config));
}

export function listModels(
	http: Http,
	config: ProviderConfig,
	cursor?: string,
): Promise<ModelPage | { problem: string }> {
	const { protocol } = config;
	const url = endpoint(config, '/models', protocol.modelsQuery(cursor));
	return get(http, config, url, ({ json }) => protocol.readModels(json));
}

/** Proves the address and the key, at no cost. It cannot prove that the account has credit. */
export async function findCredentialProblem(
	http: Http,
	config: ProviderConfig,
): Promise<string | undefined> {
	const path = config.protocol.keyCheckPath?.(config.root);
	const checked = path
		? await get(http, config, endpoint(config, path), ({ json }) => (json ? { json } : undefined))
		: await listModels(http, config);
	return 'problem' in checked ? checked.problem : undefined;
}
