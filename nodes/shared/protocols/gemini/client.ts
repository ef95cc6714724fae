import type { Client } from '../protocol';
import { readReply, readUsage } from './reply';
import { PARAM_NAMES, writeRequest } from './request';
import { ContentAccumulator } from './stream';

export const withoutPrefix = (model: string): string => model.replace(/^\/?models\//, '');

/** https://ai.google.dev/api/generate-content */
export const client: Client = {
	path(model, isStreamed) {
		const method = isStreamed ? 'streamGenerateContent?alt=sse' : 'generateContent';
		return `/models/${encodeURIComponent(withoutPrefix(model).toWellFormed())}:${method}`;
	},
	paramNames: PARAM_NAMES,
	toolRules: { name: /^[a-zA-Z_][\w.:-]{0,127}$/, schemas: 'any', strict: true },
	writeRequest,
	readReply,
	readUsage,
	newAccumulator: () => new ContentAccumulator(),
};
