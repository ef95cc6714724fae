import type { ISupplyDataFunctions, SupplyData } from 'n8n-workflow';
import { nodeError } from '../shared/n8n/context';
import { readNodeSettings } from '../shared/n8n/parameters';
import { NodeRouter } from '../shared/n8n/router';
import { refuseOversized } from '../shared/settings/chatInput';
import { chatModel, type Ask } from './chatModel';
import { completeAdapter, type Adapter } from './langChain';
import { loadSdk } from './sdk';

export function supplyChain(context: ISupplyDataFunctions, itemIndex: number): SupplyData {
	const fail = (cause: unknown) => nodeError(context.getNode(), cause, itemIndex);
	try {
		const sdk = loadSdk();
		const written = readNodeSettings(context, 'model', itemIndex);
		// An agent would take a stale answer for a fresh one.
		const settings = { ...written, policy: { ...written.policy, cacheWindowMs: 0 } };
		const router = new NodeRouter(context);

		const ask: Ask = (input, signal) => {
			refuseOversized(input, settings);
			const signals = [signal, context.getExecutionCancelSignal()].filter(
				(one) => one !== undefined,
			);
			return router.ask(input, settings, AbortSignal.any(signals));
		};
		const name = settings.rows.map((row) => row.name).join(' → ');
		const model = chatModel({
			name,
			ask,
			fail,
			schemaOf: (tool) => sdk.getParametersJsonSchema(tool),
		});
		return { response: completeAdapter(sdk.supplyModel(context, model).response as Adapter) };
	} catch (error) {
		throw fail(error);
	}
}
