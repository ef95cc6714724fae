import type { IExecuteFunctions, INode, ISupplyDataFunctions, SupplyData } from 'n8n-workflow';
import { nodeError } from '../shared/n8n/context';
import { readNodeSettings } from '../shared/n8n/parameters';
import { NodeRouter } from '../shared/n8n/router';
import { chatModel, failingModel, type Chain } from './chatModel';
import { refuseDifferingCredentials } from './itemCredentials';
import { completeAdapter, type Adapter } from './langChain';
import { loadSdk, type ChatModel, type Sdk } from './sdk';

/** A sub-node's context has these too, though its type leaves them out. */
type Context = ISupplyDataFunctions &
	Partial<Pick<IExecuteFunctions, 'isStreaming'>> & { parentNode?: INode };

const AGENT_TYPE = /^@n8n\/n8n-nodes-langchain\.agent(Tool)?$/;

/** AI Agent 2 listens to the pieces, but holds them back until it knows that no tool is called. */
const waitsForWhole = (parent?: INode): boolean =>
	parent !== undefined && AGENT_TYPE.test(parent.type) && parent.typeVersion < 3;

function readChain(context: Context, itemIndex: number, sdk: Sdk): Chain {
	const written = readNodeSettings(context, 'model', itemIndex);
	// An agent would take a stale answer for a fresh one.
	const settings = { ...written, policy: { ...written.policy, cacheWindowMs: 0 } };
	const router = new NodeRouter(context).forItem(itemIndex);
	return {
		settings,
		waitsForWhole: waitsForWhole(context.parentNode),
		async ask(input, signal) {
			await refuseDifferingCredentials(context, router.credentials);
			const signals = [signal, context.getExecutionCancelSignal()].filter(
				(one) => one !== undefined,
			);
			return router.ask(input, settings, AbortSignal.any(signals));
		},
		schemaOf: (tool) => sdk.getParametersJsonSchema(tool),
		fail: (cause) => nodeError(context.getNode(), cause, itemIndex),
	};
}

export function supplyChain(context: Context, itemIndex: number): SupplyData {
	const supply = (model: ChatModel) => ({
		response: completeAdapter(loadSdk().supplyModel(context, model).response as Adapter),
	});
	try {
		return supply(chatModel(readChain(context, itemIndex, loadSdk())));
	} catch (cause) {
		const error = nodeError(context.getNode(), cause, itemIndex);
		// n8n would show a streaming chat's visitor the whole message of an error that is thrown here.
		if (context.isStreaming?.()) return supply(failingModel(error));
		throw error;
	}
}
