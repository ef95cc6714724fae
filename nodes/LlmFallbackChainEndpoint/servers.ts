import { server as completions } from '../shared/protocols/completions/server';
import type { Server } from '../shared/protocols/server';

/** The APIs that the endpoint serves. */
const SERVERS: Server[] = [completions];

/** A route that is no API's own, such as the list of models, is answered in OpenAI's shape. */
export const serverFor = (path: string): Server =>
	SERVERS.find((server) => path.replace(/\/$/, '').endsWith(server.path)) ?? completions;
