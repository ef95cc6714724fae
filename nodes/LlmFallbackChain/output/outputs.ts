import type {
	ExpressionString,
	IExecuteFunctions,
	INodeExecutionData,
	NodeOperationError,
} from 'n8n-workflow';
import type { Result, Status } from '../../shared/engine/result';
import { nodeOf } from '../../shared/n8n/context';
import { namedKeys } from '../../shared/validation/namedKeys';
import type { Rules } from '../../shared/validation/rules';
import { invalidResult } from '../../shared/request/jsonRequest';
import { merge, movedAside } from './merge';
import { isTool, toolReply } from '../tool';

export const OUTPUT_NAMES = ['Success', 'Stale', 'Degraded'];
export const OUTPUT_OF: Record<Status, number> = { success: 0, stale: 1, degraded: 2, invalid: 2 };

const labelled = JSON.stringify(OUTPUT_NAMES.map((displayName) => ({ type: 'main', displayName })));
export const OUTPUTS: ExpressionString = `={{ ($parameter.operation || "generate") === "generate" ? ${labelled} : ["main"] }}`;

export const toItem = (json: object, itemIndex: number): INodeExecutionData => ({
	json: { ...json },
	pairedItem: { item: itemIndex },
});

/** An item's result, or under a continue mode the error that took its place. */
export type ItemResult = Result | NodeOperationError;

export const asResult = (result: ItemResult): Result =>
	result instanceof Error ? invalidResult(result.message) : result;

/** An item that is ready to leave the node. */
export interface Settled {
	result: ItemResult;
	/** The owner's rules, unless the item was never asked. */
	rules?: Rules;
	/** Set, under a continue mode, if the item's own output leads nowhere. */
	deadEnd?: Error;
}

function itemOf(
	context: IExecuteFunctions,
	index: number,
	result: Result,
	rules?: Rules,
): INodeExecutionData {
	if (isTool(context)) return toItem(toolReply(result), index);
	if (nodeOf(context).parameters.outputMode !== 'merge') return toItem(result, index);
	const { json = {}, binary } = context.getInputData()[index] ?? {};
	const merged = merge(json, result, rules ? namedKeys(rules) : []);
	return { ...toItem(merged, index), ...(binary && { binary }) };
}

/** An item in n8n's own form for an error. It has no `output`, so it cannot pass for an answer. */
function errorItem(context: IExecuteFunctions, index: number, { message }: Error) {
	const { onError, parameters } = nodeOf(context);
	const { json = {}, binary } = context.getInputData()[index] ?? {};
	// n8n moves an item with no other key to the error output, and adds the input's columns itself.
	const isMoved = onError === 'continueErrorOutput';
	const columns =
		!isMoved && parameters.outputMode === 'merge' ? movedAside(json, ['output', 'error']) : {};
	return {
		item: { ...toItem({ ...columns, error: message }, index), ...(binary && { binary }) },
		output: isMoved ? OUTPUT_OF.degraded : OUTPUT_OF.success,
	};
}

function place(context: IExecuteFunctions, index: number, { result, rules, deadEnd }: Settled) {
	const error = result instanceof Error ? result : undefined;
	const ownResult = asResult(result);
	const ownItem = () => itemOf(context, index, ownResult, rules);
	// An agent sees the first output only.
	if (isTool(context)) return { item: ownItem(), output: 0 };
	if (deadEnd) return errorItem(context, index, error ?? deadEnd);
	if (error && nodeOf(context).onError === 'continueErrorOutput')
		return errorItem(context, index, error);
	return { item: ownItem(), output: OUTPUT_OF[ownResult.status] };
}

/** What becomes of an item that no row answered, in the words of an alert. */
export function fateOf(context: IExecuteFunctions, result: Result, deadEnd?: Error): string {
	if (isTool(context)) return `the agent ${result.stale ? 'got a stale answer' : 'was told so'}`;
	if (!deadEnd) return `the item left by the ${OUTPUT_NAMES[OUTPUT_OF[result.status]]} output`;
	return context.continueOnFail() ? 'the item left as an error' : 'the execution failed';
}

export function toOutputs(context: IExecuteFunctions, items: Settled[]): INodeExecutionData[][] {
	const outputs: INodeExecutionData[][] = isTool(context) ? [[]] : OUTPUT_NAMES.map(() => []);
	for (const [index, settled] of items.entries()) {
		const { item, output } = place(context, index, settled);
		outputs[output]?.push(item);
	}
	return outputs;
}
