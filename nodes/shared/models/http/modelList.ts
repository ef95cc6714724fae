import type { Http } from '../../outbound/http';
import type { ModelPage } from '../../protocols/protocol';
import { endpoint, type ProviderConfig } from './config';
import { query, type FailedQuery } from './query';

const NO_LIST =
	"This address has no list of models. Type the model's ID, or check the credential's Base URL.";

export const isMissingRoute = ({ received }: FailedQuery): boolean =>
	[404, 405, 501].includes(received?.status ?? 0);

export function queryModels(http: Http, config: ProviderConfig, cursor?: string) {
	const { protocol } = config;
	const url = endpoint(config, '/models', protocol.modelsQuery(cursor));
	return query(http, config, { url }, (json) => protocol.readModels(json));
}

export async function listModels(
	http: Http,
	config: ProviderConfig,
	cursor?: string,
): Promise<ModelPage | { problem: string }> {
	const listed = await queryModels(http, config, cursor);
	if ('value' in listed) return listed.value;
	return { problem: isMissingRoute(listed) ? NO_LIST : listed.failure.message };
}
