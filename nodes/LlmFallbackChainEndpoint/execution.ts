import type { IExecuteFunctions, INodeExecutionData } from 'n8n-workflow';
import { messageOf } from '../shared/base/text';
import { isTrouble, type Outcome } from '../shared/engine/outcome';
import type { Result } from '../shared/engine/result';
import { markExecution } from '../shared/n8n/customData';
import { readNodeSettings } from '../shared/n8n/parameters';
import { NodeRouter } from '../shared/n8n/router';

const OUTPUT_OF = { success: 0, stale: 1, degraded: 2, invalid: 2 };

/** A request that was refused has no outcome. */
export type EndpointResult = Result & { outcome?: Outcome };

/** Only the requests that the report lists are worth the write. */
async function linkToLog(context: IExecuteFunctions, requestId: string): Promise<void> {
	try {
		const storage = await new NodeRouter(context).storage(readNodeSettings(context, 'endpoint', 0));
		await storage.open('request').store.setExecution(requestId, context.getExecutionId());
	} catch (error) {
		context.logger.debug(`The request was not linked to its execution: ${messageOf(error)}`);
	}
}

/**
 * The execution begins after the answer, so it is marked and linked here, and not in the webhook.
 * n8n calls this only for an item on the first input, so the item's output is chosen here too.
 */
export async function beginExecution(context: IExecuteFunctions): Promise<INodeExecutionData[][]> {
	const items = context.getInputData();
	const {
		status = 'success',
		outcome,
		request_id = '',
	} = (items[0]?.json ?? {}) as Partial<EndpointResult>;
	if (outcome) markExecution(context, outcome);
	if (outcome && isTrouble(outcome)) await linkToLog(context, request_id);
	return [0, 1, 2].map((output) => (output === OUTPUT_OF[status] ? items : []));
}
