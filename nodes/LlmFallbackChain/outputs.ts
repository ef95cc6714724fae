import type {
	ExpressionString,
	IExecuteFunctions,
	INodeExecutionData,
	NodeOperationError,
} from 'n8n-workflow';
import type { Result, Status } from '../shared/engine/result';
import { namedKeys } from '../shared/validation/namedKeys';
import type { Rules } from '../shared/validation/rules';
import { invalidResult } from '../shared/request/jsonRequest';
import { merge } from './merge';
import { isTool, toolReply } from './tool';

export const OUTPUT_NAMES = ['Success', 'Stale', 'Degraded'];
const OUTPUT_OF: Record<Status, number> = { success: 0, stale: 1, degraded: 2, invalid: 2 };

const labelled = JSON.stringify(OUTPUT_NAMES.map((displayName) => ({ type: 'main', displayName })));
export const OUTPUTS: ExpressionString = `={{ ($parameter.operation || "generate") === "generate" ? ${labelled} : ["main"] }}`;

export const toItem = (json: object, itemIndex: number): INodeExecutionData => ({
	json: { ...json },
	pairedItem: { item: itemIndex },
});

/** An item's result, or under a continue mode the error that took its place. */
export type ItemResult = Result | NodeOperationError;

export interface Outcome {
	result: ItemResult;
	/** The owner's rules, unless the item was never asked. */
	rules?: Rules;
}

function itemOf(
	context: IExecuteFunctions,
	index: number,
	result: Result,
	rules?: Rules,
): INodeExecutionData {
	if (isTool(context)) return toItem(toolReply(result), index);
	if (context.getNode().parameters.outputMode !== 'merge') return toItem(result, index);
	const { json = {}, binary } = context.getInputData()[index] ?? {};
	const merged = merge(json, result, rules ? namedKeys(rules) : []);
	return { ...toItem(merged, index), ...(binary && { binary }) };
}

export function toOutputs(context: IExecuteFunctions, outcomes: Outcome[]): INodeExecutionData[][] {
	// An agent sees the first output only.
	const outputs: INodeExecutionData[][] = isTool(context) ? [[]] : OUTPUT_NAMES.map(() => []);

	for (const [index, { result: outcome, rules }] of outcomes.entries()) {
		const failed = outcome instanceof Error;
		const result = failed ? invalidResult(outcome.message) : outcome;
		const item = itemOf(context, index, result, rules);
		// This is what makes n8n move an item to the error output.
		if (failed && context.getNode().onError === 'continueErrorOutput') item.error = outcome;
		outputs[isTool(context) ? 0 : OUTPUT_OF[result.status]]?.push(item);
	}
	return outputs;
}
