import type {
	ExpressionString,
	IExecuteFunctions,
	INodeExecutionData,
	NodeOperationError,
} from 'n8n-workflow';
import type { Result, Status } from '../shared/engine/result';
import { invalidResult } from '../shared/settings/request';

export const OUTPUT_NAMES = ['Success', 'Stale', 'Degraded'];
const OUTPUT_OF: Record<Status, number> = { success: 0, stale: 1, degraded: 2, invalid: 2 };

const labelled = JSON.stringify(OUTPUT_NAMES.map((displayName) => ({ type: 'main', displayName })));
export const OUTPUTS: ExpressionString = `={{ ($parameter.operation || "generate") === "generate" ? ${labelled} : ["main"] }}`;

const NOTICES: Record<Status, string> = {
	success: 'This is an answer.',
	stale: 'STALE: no model could be reached. This is an earlier answer to the same request.',
	degraded: 'FAILED: no model could answer. The output is an apology, not an answer.',
	invalid: 'INVALID: the request was not sent. The output says what is wrong with it.',
};

export const toItem = (json: object, itemIndex: number): INodeExecutionData => ({
	json: { ...json },
	pairedItem: { item: itemIndex },
});

/** An item's result, or under a continue mode the error that took its place. */
export type ItemResult = Result | NodeOperationError;

export function toOutputs(
	context: IExecuteFunctions,
	outcomes: ItemResult[],
): INodeExecutionData[][] {
	const { type, onError } = context.getNode();
	// An agent sees the first output only.
	const isTool = type.endsWith('Tool');
	const outputs: INodeExecutionData[][] = isTool ? [[]] : OUTPUT_NAMES.map(() => []);

	for (const [index, outcome] of outcomes.entries()) {
		const failed = outcome instanceof Error;
		const result = failed ? invalidResult(outcome.message) : outcome;
		const item = toItem(isTool ? { notice: NOTICES[result.status], ...result } : result, index);
		// This is what makes n8n move an item to the error output.
		if (failed && onError === 'continueErrorOutput') item.error = outcome;
		outputs[isTool ? 0 : OUTPUT_OF[result.status]]?.push(item);
	}
	return outputs;
}
