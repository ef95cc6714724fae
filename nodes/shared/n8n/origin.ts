import { asObject } from '../base/json';
import type { Origin } from '../engine/store';
import { nodeOf, type Context } from './context';

/** The address of an execution in the editor. Without the execution's ID, it is that of the workflow's list. */
export type ExecutionLink = (
	workflowId?: string | null,
	executionId?: string | null,
) => string | undefined;

export const executionLink =
	(context: Context): ExecutionLink =>
	(workflowId, executionId) => {
		const base = context.getInstanceBaseUrl()?.replace(/\/$/, '');
		if (!base || !workflowId) return undefined;
		return `${base}/workflow/${encodeURIComponent(workflowId)}/executions/${encodeURIComponent(executionId ?? '')}`;
	};

export function originOf(context: Context): Origin {
	const { id: workflowId, name: workflowName } = context.getWorkflow();
	const node = nodeOf(context);
	const executionId = context.getExecutionId();
	return {
		nodeId: `${workflowId ?? ''}/${node.id || node.name}`,
		setup: [
			node.parameters.providers,
			asObject(node.parameters.options).policyJson,
			node.credentials,
		],
		workflowId,
		workflowName,
		executionId,
		executionUrl: executionLink(context)(workflowId, executionId),
	};
}
