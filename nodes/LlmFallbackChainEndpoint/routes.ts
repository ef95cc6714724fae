import type { IHttpRequestMethods } from 'n8n-workflow';
import { server as anthropic } from '../shared/protocols/anthropic/server';
import { server as completions } from '../shared/protocols/completions/server';
import { server as responses } from '../shared/protocols/responses/server';
import type { Server } from '../shared/protocols/server';
import { CHAIN } from '../shared/request/question';

export interface Route {
	/** After `/v1/`. */
	path: string;
	methods: IHttpRequestMethods[];
	kind: 'answer' | 'models' | 'model' | 'unserved';
	server?: Server;
}

/** What else a credential of OpenAI or Anthropic is used for. n8n would answer with a bare 404. */
const UNSERVED = [
	'embeddings',
	'completions',
	'moderations',
	'images/generations',
	'images/edits',
	'audio/speech',
	'audio/transcriptions',
	'audio/translations',
	'videos',
	'files',
	'assistants',
	'conversations',
	'messages/count_tokens',
];

export const ROUTES: Route[] = [
	...[completions, responses, anthropic].map((server): Route => ({
		path: server.path,
		methods: ['POST'],
		kind: 'answer',
		server,
	})),
	{ path: 'models', methods: ['GET'], kind: 'models' },
	{ path: `models/${CHAIN}`, methods: ['GET'], kind: 'model' },
	// Where Anthropic's clients arrive if they are given the base URL for OpenAI's.
	{ path: 'v1/messages', methods: ['POST'], kind: 'answer', server: anthropic },
	{ path: 'v1/models', methods: ['GET'], kind: 'models' },
	...UNSERVED.map((path): Route => ({ path, methods: ['POST', 'GET'], kind: 'unserved' })),
];

/** A route that is no API's own is answered in the shape that the client expects. */
export function routeOf({ path, headers }: { path: string; headers: object }): Required<Route> {
	const [, tail = ''] = /.*\/v1\/(.*?)\/?$/.exec(path) ?? [];
	const route = ROUTES.find((one) => one.path === tail);
	const server = 'anthropic-version' in headers ? anthropic : completions;
	return { server, path: tail, methods: [], kind: 'unserved', ...route };
}
