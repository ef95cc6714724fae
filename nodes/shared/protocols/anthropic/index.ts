import { asObject, asObjects, asString } from '../../base/json';
import type { Protocol } from '../protocol';
import { client } from './client';

/** The later version refuses `temperature` on every model, and compatible servers do not know it. */
const VERSION = '2023-06-01';

export const anthropic: Protocol = {
	serverAt: ({ host }) => (host === 'api.anthropic.com' ? { vendor: 'Anthropic' } : undefined),
	rootPath: (typed) => `${typed.replace(/(\/v1)?(\/messages|\/models)?$/, '')}/v1`,
	needsKey: true,
	headers: (apiKey) => ({ 'x-api-key': apiKey, 'anthropic-version': VERSION }),
	client: () => client,
	modelsQuery: (cursor) => ({ limit: '100', ...(cursor && { after_id: cursor }) }),
	readModels(body) {
		const { data, has_more, last_id } = asObject(body);
		if (!Array.isArray(data)) return undefined;
		return {
			models: asObjects(data).map((model) => ({
				id: asString(model.id),
				name: asString(model.display_name),
			})),
			next: has_more ? asString(last_id) : undefined,
		};
	},
};
