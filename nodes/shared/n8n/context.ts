import {
	NodeOperationError,
	type IExecuteFunctions,
	type INode,
	type ISupplyDataFunctions,
} from 'n8n-workflow';
import { messageOf } from '../base/text';

/** What n8n hands to either node. */
export type Context = IExecuteFunctions | ISupplyDataFunctions;

export function nodeError(node: INode, cause: unknown, itemIndex?: number): NodeOperationError {
	const message = messageOf(cause);
	const error = new NodeOperationError(node, message, { itemIndex });
	// n8n swaps a message that mentions a network error code for a general one.
	error.message = message;
	return error;
}
