import { asArray, asObject, asObjects, asString } from '../../base/json';
import type { Protocol } from '../protocol';
import { client, withoutPrefix } from './client';

export const gemini: Protocol = {
	serverAt: ({ host }) => (host.endsWith('.googleapis.com') ? { vendor: 'Gemini' } : undefined),
	rootPath(typed) {
		const root = typed.replace(/\/models(\/[^/]*)?$/, '').replace(/(?<=\/v1\w*)\/openai$/, '');
		// Preview models are missing from v1.
		return /\/v\d+(alpha|beta)?\d*(\/|$)/.test(root) ? root : `${root}/v1beta`;
	},
	needsKey: true,
	headers: (apiKey) => ({ 'x-goog-api-key': apiKey }),
	client: () => client,
	modelsQuery: (cursor) => ({ pageSize: '100', ...(cursor && { pageToken: cursor }) }),
	readModels(body) {
		const { models, nextPageToken } = asObject(body);
		if (!Array.isArray(models)) return undefined;
		return {
			models: asObjects(models)
				.filter(({ supportedGenerationMethods: methods = ['generateContent'] }) =>
					asArray(methods).includes('generateContent'),
				)
				.map((model) => ({
					id: withoutPrefix(asString(model.name)),
					name: asString(model.displayName),
				})),
			next: asString(nextPageToken) || undefined,
		};
	},
};
