import {
	NodeOperationError,
	type FunctionsBase,
	type IExecuteFunctions,
	type INode,
	type INodeParameters,
	type ISupplyDataFunctions,
	type IWebhookFunctions,
} from 'n8n-workflow';
import { asObject } from '../base/json';
import { escapeHtml, messageOf } from '../base/text';
import { InputError } from '../options/field';
import { withLabels } from './labels';

/** What n8n hands to the main node and to the chat model. */
export type ItemContext = IExecuteFunctions | ISupplyDataFunctions;

/** The same, or what it hands to the endpoint. */
export type Context = ItemContext | IWebhookFunctions;

/** The context's own node, of which `getNode` would make a deep copy each time. Do not change it. */
export const nodeOf = (context: FunctionsBase): INode =>
	(context as FunctionsBase & { node: INode }).node;

const APOLOGY = 'Sorry, no answer can be given right now. Please try again in a moment.';

/** A failure with one cause or several, and what a visitor may be told of it. */
export class ExplainedError extends Error {
	constructor(
		readonly headline: string,
		readonly details: string[] = [],
		readonly forVisitor = APOLOGY,
	) {
		super([headline, ...details].join('\n'));
	}
}

/**
 * A streaming chat shows its visitor an error's `description`, so that names no cause. The editor
 * runs a message's lines together, but prefers these templates to both, and reads the second as HTML.
 */
function describe(error: NodeOperationError, { headline, details, forVisitor }: ExplainedError) {
	error.description = forVisitor;
	error.context.descriptionTemplate =
		details.map((line) => `<p>${escapeHtml(line)}</p>`).join('<br>') || ' ';
	if (details.length > 0)
		Object.assign(error.context, { messageTemplate: headline, parameter: 'providers' });
}

/** An error carries its node's parameters into an error workflow's item, and this URL may hold a secret. */
function withoutSecrets(node: INode): INode {
	const { alertWebhookUrl, ...options } = asObject(node.parameters.options);
	if (alertWebhookUrl === undefined) return node;
	return { ...node, parameters: { ...node.parameters, options: options as INodeParameters } };
}

/** `itemIndex` is left out where no execution runs, and so no visitor can see the error. */
export function nodeError(node: INode, cause: unknown, itemIndex?: number): NodeOperationError {
	const message = cause instanceof InputError ? withLabels(cause.message, node) : messageOf(cause);
	const error = new NodeOperationError(withoutSecrets(node), message, { itemIndex });
	// n8n swaps a message that mentions a network error code for a general one.
	error.message = message;
	if (itemIndex !== undefined) {
		describe(error, cause instanceof ExplainedError ? cause : new ExplainedError(message));
	}
	return error;
}
