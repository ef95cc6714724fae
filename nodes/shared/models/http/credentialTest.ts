import type { Http } from '../../outbound/http';
import { endpoint, type ProviderConfig } from './config';
import { query, type FailedQuery } from './query';
import { isMissingRoute, queryModels } from './modelList';

const NO_API =
	"This address has neither a list of models nor a chat route. Compare the Base URL with the provider's documentation.";

const anyJson = (json: unknown) => json ?? undefined;

/** A request with nothing in it. A server checks the key before it finds that out, and bills nothing. */
function sendEmptyRequest(http: Http, config: ProviderConfig) {
	const path = config.protocol.client(config.quirks.onlyApi ?? 'chat').path('none', false);
	return query(http, config, { url: endpoint(config, path), body: '{}' }, anyJson);
}

/** A public list, such as llama.cpp's, says nothing about the key. */
async function problemBehindList(http: Http, config: ProviderConfig): Promise<string | undefined> {
	const keyless = { ...config, headers: config.protocol.headers('no-key') };
	if ('failure' in (await queryModels(http, keyless))) return undefined;
	const sent = await sendEmptyRequest(http, config);
	return 'failure' in sent && sent.received?.status === 401 ? sent.failure.message : undefined;
}

/** Asks the server, so that /v1 is advised only where it would help. */
async function withPathAdvice(http: Http, config: ProviderConfig, problem: string) {
	const root = new URL(endpoint(config, '/v1'));
	if (/\/v1\/v1$/.test(root.pathname)) return problem;
	const listed = await queryModels(http, { ...config, root });
	const isApi = 'value' in listed || (listed.received?.status === 401 && listed.received.json);
	return isApi ? 'The API is one step further down. Add /v1 to the end of the Base URL.' : problem;
}

/** Some servers have no list, and still answer. */
async function problemWithoutList(http: Http, config: ProviderConfig): Promise<string | undefined> {
	const sent = await sendEmptyRequest(http, config);
	if ('value' in sent || sent.failure.reason === 'bad_request') return undefined;
	return isMissingRoute(sent) ? withPathAdvice(http, config, NO_API) : sent.failure.message;
}

function problemWithList(http: Http, config: ProviderConfig, listed: FailedQuery) {
	if (isMissingRoute(listed)) return problemWithoutList(http, config);
	const { failure, received } = listed;
	// A web app answers every unknown path with its front page.
	return received?.status === 200 ? withPathAdvice(http, config, failure.message) : failure.message;
}

/** Checks the address and the key, at no cost. It cannot tell whether the account has credit. */
export async function findCredentialProblem(
	http: Http,
	config: ProviderConfig,
): Promise<string | undefined> {
	const flaw = config.conflict ?? config.warning;
	if (flaw) return flaw;

	const path = config.quirks.keyCheckPath;
	if (path) {
		const checked = await query(http, config, { url: endpoint(config, path) }, anyJson);
		return 'failure' in checked ? checked.failure.message : undefined;
	}
	const listed = await queryModels(http, config);
	return 'value' in listed
		? problemBehindList(http, config)
		: problemWithList(http, config, listed);
}
