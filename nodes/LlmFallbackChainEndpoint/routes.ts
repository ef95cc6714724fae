import type { IHttpRequestMethods } from 'n8n-workflow';
import { server as anthropic } from '../shared/protocols/anthropic/server';
import { server as completions } from '../shared/protocols/completions/server';
import { server as responses } from '../shared/protocols/responses/server';
import type { Server } from '../shared/protocols/server';
import { CHAIN } from '../shared/request/question';
import type { Settings } from '../shared/settings/settings';
import { modelEntry, modelList } from './models';

/** A route with neither a `server` nor `models` is only there to say that it is not served. */
export interface Route {
	/** After `/v1/`. */
	path: string;
	methods: IHttpRequestMethods[];
	server?: Server;
	models?: (settings: Settings) => object;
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

const answering = (server: Server): Route => ({ path: server.path, methods: ['POST'], server });

export const ROUTES: Route[] = [
	...[completions, responses, anthropic].map(answering),
	{ path: 'models', methods: ['GET'], models: modelList },
	{ path: `models/${CHAIN}`, methods: ['GET'], models: () => modelEntry(CHAIN) },
	// Where Anthropic's clients arrive if they are given the base URL for OpenAI's.
	{ ...answering(anthropic), path: 'v1/messages' },
	{ path: 'v1/models', methods: ['GET'], models: modelList },
	...UNSERVED.map((path): Route => ({ path, methods: ['POST', 'GET'] })),
];

export function routeOf(url: string): Route {
	const [, path = ''] = /.*\/v1\/(.*?)\/?$/.exec(url) ?? [];
	return ROUTES.find((route) => route.path === path) ?? { path, methods: [] };
}

/** A route that is no API's own is answered in the shape that the client expects. */
export const serverOf = ({ server }: Route, headers: object): Server =>
	server ?? ('anthropic-version' in headers ? anthropic : completions);
