import {
	NodeConnectionTypes,
	type FunctionsBase,
	type IConnection,
	type INode,
} from 'n8n-workflow';
import { asObject, asString, isObject } from '../base/json';
import { clip, messageOf } from '../base/text';
import { connectedModel } from '../models/connected/connectedModel';
import { addHeaders, isChatModel, turnOffTracing } from '../models/connected/langChain';
import type { Loaded } from '../chat/model';
import { scrubMessage } from '../outbound/secrets';
import { LIMITS } from '../options/limits';
import type { SubNode } from '../settings/connectedRows';
import type { RowSettings } from '../settings/rows';
import type { Context } from './context';
import { expressionsIn } from './expressions';

const MODEL = NodeConnectionTypes.AiLanguageModel;

/** What every context has, though its type leaves it out. Nothing else tells a sub-node's input. */
interface Wiring {
	getConnections(node: INode, type: string): Array<IConnection[] | null>;
	getConnectedNodes(type: string): INode[];
	evaluateExpression(expression: string, itemIndex: number): unknown;
}

const wiringOf = (context: FunctionsBase) => context as FunctionsBase & Wiring;

/** The node on each model input. An input may be empty. */
export function readSubNodes(
	context: FunctionsBase,
	itemIndex: number,
): Array<SubNode | undefined> {
	const wiring = wiringOf(context);
	const parents = context.getParentNodes(context.getNode().name, {
		connectionType: MODEL,
		depth: 1,
		includeNodeParameters: true,
	});

	function evaluate(text: string): unknown {
		try {
			return text.startsWith('=') ? wiring.evaluateExpression(text.slice(1), itemIndex) : text;
		} catch {
			// The sub-node meets the same error when it is supplied, and that costs only its row.
			return undefined;
		}
	}

	return Array.from(wiring.getConnections(context.getNode(), MODEL), (connections) => {
		const parent = parents.find(({ name }) => name === connections?.[0]?.node);
		if (!parent) return undefined;
		const { name, type, disabled, parameters = {} } = parent;
		const chosen = parameters.model ?? parameters.modelName;
		const model = asString(evaluate(asString(isObject(chosen) ? asObject(chosen).value : chosen)));
		// What an expression sets may point at a caller's data, such as a conversation's id.
		const varying = expressionsIn(parameters).map(evaluate);
		return {
			name,
			type,
			parameters,
			itemIndex,
			model: clip(model || type.slice(type.lastIndexOf('.') + 1), LIMITS.nameLength),
			isDisabled: disabled,
			tuning: parameters.options,
			callerContext: varying.length > 0 ? varying : undefined,
		};
	});
}

/**
 * n8n supplies all sub-nodes together, and fails all if one throws. So it is shown just this one,
 * which also spares a healthy request the other rows' credentials.
 */
async function supplyAlone(context: Context, { name, itemIndex }: SubNode): Promise<unknown> {
	const alone = Object.create(context) as Context & Wiring;
	alone.getConnectedNodes = (type) =>
		wiringOf(context)
			.getConnectedNodes(type)
			.filter((node) => node.name === name);
	const [model, ...others] = [await alone.getInputConnectionData(MODEL, itemIndex)].flat();
	if (others.length > 0) throw new Error('this version of n8n cannot supply one model alone');
	return model;
}

export async function loadConnected(
	context: Context,
	row: RowSettings,
	{ headers = {}, isTraced = true }: { headers?: Record<string, string>; isTraced?: boolean } = {},
): Promise<Loaded> {
	const { subNode } = row;
	if (!subNode) {
		const problem = context.getNode().type.endsWith('Tool')
			? 'n8n gives a tool no inputs, so no model can be connected. Choose another provider.'
			: `No model is connected to input ${row.input}. Connect a chat model to it on the canvas, or remove the row.`;
		return { problem };
	}
	const node = `The connected node "${subNode.name}"`;
	if (subNode.isDisabled) return { problem: `${node} is deactivated.` };
	try {
		const model = await supplyAlone(context, subNode);
		if (!isChatModel(model)) return { problem: `${node} supplies no chat model.` };
		addHeaders(model, headers);
		if (!isTraced) turnOffTracing(model);
		return connectedModel(row, subNode, model);
	} catch (error) {
		const message = messageOf(error);
		// n8n's wrapper says only that there was an error, and has the cause as its description.
		const cause = message.includes(subNode.name) && asString(asObject(error).description);
		return { problem: `${node} cannot be used: ${scrubMessage(cause || message, [])}` };
	}
}
