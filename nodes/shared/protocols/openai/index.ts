import { asObject, asObjects, asString } from '../../base/json';
import { client as chat } from '../completions/client';
import type { Protocol } from '../protocol';
import { client as responses } from '../responses/client';
import { serverAt } from './servers';

const ENDPOINT = /\/(chat\/completions|completions|responses|models)$/;

/** OpenAI and the servers that copy it, with both of its APIs. */
export const openAi: Protocol = {
	rootPath(typed, url) {
		const known = serverAt(url)?.root;
		const path = typed.replace(ENDPOINT, '');
		if (known !== undefined) return `${known}/`.startsWith(`${path}/`) ? known : path;
		// Gateways have paths of all kinds, so only a bare host is completed.
		return typed === '' ? '/v1' : path;
	},
	serverAt,
	needsKey: false,
	headers: (apiKey) => ({ ...(apiKey && { authorization: `Bearer ${apiKey}` }) }),
	hasTwoApis: true,
	client: (api) => (api === 'chat' ? chat : responses),
	modelsQuery: (cursor) => ({ ...(cursor && { after: cursor }) }),
	readModels(body) {
		// Together sends a bare array, and Ollama null when nothing is pulled.
		const list = Array.isArray(body) ? body : asObject(body).data;
		if (!Array.isArray(list) && list !== null) return undefined;
		const models = asObjects(list).map((model) => ({ id: asString(model.id), name: '' }));
		const { has_more, last_id } = asObject(body);
		const next = has_more === true ? asString(last_id) || models.at(-1)?.id : undefined;
		return { models: models.sort((a, b) => a.id.localeCompare(b.id)), next };
	},
};
