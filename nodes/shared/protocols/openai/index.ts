import { asObject, asObjects, asString } from '../../base/json';
import type { Protocol, ApiFormat } from '../protocol';
import * as chatReply from '../completions/reply';
import * as chatRequest from '../completions/request';
import * as chatStream from '../completions/stream';
import * as responsesReply from '../responses/reply';
import * as responsesRequest from '../responses/request';
import * as responsesStream from '../responses/stream';
import { serverAt } from './servers';

const ENDPOINT = /\/(chat\/completions|completions|responses|models)$/;

const FORMATS = {
	chat: { path: () => '/chat/completions', ...chatRequest, ...chatReply, ...chatStream },
	responses: {
		path: () => '/responses',
		...responsesRequest,
		...responsesReply,
		...responsesStream,
	},
} satisfies Record<string, ApiFormat>;

/** https://platform.openai.com/docs/api-reference/chat and /responses */
export const openAi: Protocol = {
	vendor: (url) => serverAt(url)?.vendor ?? url.host,
	rootPath(typed, url) {
		const known = serverAt(url)?.root;
		const path = typed.replace(ENDPOINT, '');
		if (known !== undefined) return `${known}/`.startsWith(`${path}/`) ? known : path;
		// Gateways have paths of all kinds, so only a bare host is completed.
		return typed === '' ? '/v1' : path;
	},
	quirks: serverAt,
	needsKey: false,
	headers: (apiKey) => ({ ...(apiKey && { authorization: `Bearer ${apiKey}` }) }),
	hasTwoApis: true,
	format: (api) => FORMATS[api],
	modelsQuery: () => ({}),
	readModels(body) {
		// Together sends a bare array, and Ollama null when nothing is pulled.
		const list = Array.isArray(body) ? body : asObject(body).data;
		if (!Array.isArray(list) && list !== null) return undefined;
		const models = asObjects(list).map((model) => ({ id: asString(model.id), name: '' }));
		return { models: models.sort((a, b) => a.id.localeCompare(b.id)) };
	},
	keyCheckPath: (url) => serverAt(url)?.keyCheckPath,
};
