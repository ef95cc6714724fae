import { asObject } from '../base/json';
import type { Origin } from '../engine/store';
import type { Context } from './context';

export function originOf(context: Context): Origin {
	const { id: workflowId, name: workflowName } = context.getWorkflow();
	const node = context.getNode();
	const executionId = context.getExecutionId();
	const base = context.getInstanceBaseUrl()?.replace(/\/$/, '');
	// The endpoint answers before its execution begins.
	const path = `workflow/${encodeURIComponent(workflowId ?? '')}/executions/${executionId ?? ''}`;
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
		executionUrl: base && workflowId && `${base}/${path}`,
	};
}
