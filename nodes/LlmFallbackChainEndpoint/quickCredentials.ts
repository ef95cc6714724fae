import type { IWebhookFunctions } from 'n8n-workflow';

/** What n8n's `getCredentials` calls, though its type leaves it out. */
interface Internals {
	_getCredentials?<T>(type: string, executeData: object, input: []): Promise<T>;
}

/**
 * Outside an execution, n8n builds a new sandbox for each credential's expressions, which takes some
 * 45 ms. Shown an empty run, it uses the one that the request has already.
 */
export function withQuickCredentials(context: IWebhookFunctions & Internals): IWebhookFunctions {
	const inRun = Object.create(context, {
		runExecutionData: { value: { resultData: { runData: {} } } },
	}) as Internals;
	const executeData = { data: {}, node: context.getNode(), source: null };
	const usual = context.getCredentials.bind(context);
	context.getCredentials = (type) => inRun._getCredentials?.(type, executeData, []) ?? usual(type);
	return context;
}
