/**
 * n8n gives each request a sandbox for expressions, a V8 isolate of several megabytes, and holds it
 * until the node has answered. Both functions here use parts of n8n that its types leave out.
 */

import { NodeConnectionTypes, type IWebhookFunctions } from 'n8n-workflow';

interface Internals {
	_getCredentials?<T>(type: string, executeData: object, input: []): Promise<T>;
	workflow?: { expression?: { releaseIsolate?(): Promise<void> } };
}

/**
 * Outside an execution, n8n builds a new sandbox for each credential, which takes some 45 ms. Shown
 * an empty run, it uses the request's own, and none at all for a credential without an expression.
 */
export function withQuickCredentials(context: IWebhookFunctions & Internals): IWebhookFunctions {
	const inRun = Object.create(context, {
		runExecutionData: { value: { resultData: { runData: {} } } },
	}) as Internals;
	const executeData = { data: {}, node: context.getNode(), source: null };
	const usual = context.getCredentials.bind(context);
	context.getCredentials = <T extends object>(type: string) => {
		const quick = inRun._getCredentials?.<T>(type, executeData, []);
		// A credential's expression fails there once the sandbox is released.
		return quick?.catch(() => usual<T>(type)) ?? usual<T>(type);
	};
	return context;
}

/** A connected model's settings are read later, so it keeps the sandbox. */
export function releaseSandbox(context: IWebhookFunctions & Internals): void {
	const connectionType = NodeConnectionTypes.AiLanguageModel;
	if (context.getParentNodes(context.getNode().name, { connectionType }).length > 0) return;
	context.workflow?.expression?.releaseIsolate?.().catch(() => {});
}
