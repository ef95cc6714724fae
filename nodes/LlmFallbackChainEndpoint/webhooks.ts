/** The routes as n8n registers them. Each one's path is an expression, since it begins with the node's Path. */

import type { INode, IWebhookDescription, IWebhookFunctions, WebhookType } from 'n8n-workflow';
import { ROUTES } from './routes';

/** The slashes, or the "/v1", that a person may type around the path. */
const AROUND_PATH = /^\/+|(\/+v1)?\/*$/g;
const BASE_PATH = `={{ String($parameter["path"]).trim().replace(${AROUND_PATH}, "") }}`;

const webhook = (httpMethod: string, path: string, name: WebhookType = 'setup') =>
	({
		name,
		httpMethod,
		path: BASE_PATH + path,
		isFullPath: true,
		responseMode: 'onReceived',
	}) satisfies IWebhookDescription;

export const webhooks: IWebhookDescription[] = [
	// n8n runs a name's `webhookMethods` for each of its routes, so only the first is "default".
	...ROUTES.map(({ methods, path }, index) => ({
		...webhook(methods.join(), `/v1/${path}`, index === 0 ? 'default' : 'setup'),
		ndvHideUrl: true,
	})),
	// The two base URLs. With no method they are not registered, and only show in the panel.
	...['/v1', ''].map((path) => ({ ...webhook('', path), ndvHideMethod: true })),
];

/** n8n's evaluator of expressions, which its types leave out of a context. */
interface Evaluator {
	getSimpleParameterValue?: (node: INode, value: unknown, ...rest: unknown[]) => unknown;
}

const OUR_PATHS = new Set<unknown>(webhooks.map(({ path }) => path));
let isShortened = false;

/**
 * For each request n8n evaluates the path of every route, at 0.5 ms each. Its own shortcut is closed
 * to a node that has a model picker. So we answer for these expressions, and pass on every other.
 */
export function shortenPathEvaluation(
	context: IWebhookFunctions & { workflow?: { expression?: object } },
): void {
	if (isShortened) return;
	isShortened = true;
	const evaluator = Object.getPrototypeOf(context.workflow?.expression ?? {}) as Evaluator;
	const evaluate = evaluator.getSimpleParameterValue;
	if (!evaluate) return;
	evaluator.getSimpleParameterValue = function (node, value, ...rest) {
		const path = OUR_PATHS.has(value) && node.parameters.path;
		if (typeof path !== 'string' || path.startsWith('=')) {
			return evaluate.call(this, node, value, ...rest);
		}
		return path.trim().replace(AROUND_PATH, '') + String(value).slice(BASE_PATH.length);
	};
}
