import { asArray, asObject, asObjects, asString } from '../../base/json';
import type { Protocol, ApiFormat } from '../protocol';
import { read, spent } from './reply';
import { request } from './request';
import { newAccumulator } from './stream';

const bare = (model: string): string => model.replace(/^\/?models\//, '');

const generateContent: ApiFormat = {
	path(model, isStreamed) {
		const method = isStreamed ? 'streamGenerateContent?alt=sse' : 'generateContent';
		return `/models/${encodeURIComponent(bare(model).toWellFormed())}:${method}`;
	},
	request,
	read,
	spent,
	newAccumulator,
};

/** https://ai.google.dev/api/generate-content */
export const gemini: Protocol = {
	vendor: ({ host }) => (host.endsWith('.googleapis.com') ? 'Gemini' : host),
	rootPath(typed) {
		const root = typed.replace(/\/models(\/[^/]*)?$/, '').replace(/(?<=\/v1\w*)\/openai$/, '');
		// Preview models are missing from v1.
		return /\/v\d+(alpha|beta)?\d*(\/|$)/.test(root) ? root : `${root}/v1beta`;
	},
	needsKey: true,
	headers: (apiKey) => ({ 'x-goog-api-key': apiKey }),
	format: () => generateContent,
	modelsQuery: (cursor) => ({ pageSize: '100', ...(cursor && { pageToken: cursor }) }),
	readModels(body) {
		const { models, nextPageToken } = asObject(body);
		if (!Array.isArray(models)) return undefined;
		return {
			models: asObjects(models)
				.filter(({ supportedGenerationMethods: methods = ['generateContent'] }) =>
					asArray(methods).includes('generateContent'),
				)
				.map((model) => ({ id: bare(asString(model.name)), name: asString(model.displayName) })),
			next: asString(nextPageToken) || undefined,
		};
	},
};
