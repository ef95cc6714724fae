import { setImmediate as yieldToOthers } from 'node:timers/promises';
import type { IExecuteFunctions, INodeExecutionData, NodeOperationError } from 'n8n-workflow';
import pMap from 'p-map';
import { nodeError } from '../../shared/n8n/context';
import { settingsReader } from '../../shared/n8n/parameters';
import { NodeRouter } from '../../shared/n8n/router';
import { hintAtLooseOutputs, hintAtMissingKeys } from '../hints';
import { checkItem, type Task } from '../input';
import { toOutputs, type ItemResult } from '../outputs';

/** Checking items, or serving them from memory, never waits. Other executions must get their turn. */
const LONGEST_STRETCH_MS = 50;

const isTask = (checked: Task | ItemResult): checked is Task => 'loadInput' in checked;

export async function generate(context: IExecuteFunctions): Promise<INodeExecutionData[][]> {
	const signal = context.getExecutionCancelSignal();
	const router = new NodeRouter(context);
	const settingsFor = settingsReader(context);
	let yieldedAt = performance.now();

	/** Were the node itself to throw under a continue mode, n8n would send its input out by Success. */
	async function forItem<T>(
		itemIndex: number,
		work: () => Promise<T>,
	): Promise<T | NodeOperationError> {
		if (performance.now() - yieldedAt > LONGEST_STRETCH_MS) {
			await yieldToOthers();
			yieldedAt = performance.now();
		}
		try {
			return await work();
		} catch (cause) {
			const error = nodeError(context.getNode(), cause, itemIndex);
			if (signal?.aborted || !context.continueOnFail()) throw error;
			return error;
		}
	}

	// All are checked before the first call, so that none is paid for and then lost.
	const checked: Array<Task | ItemResult> = [];
	for (const index of context.getInputData().keys()) {
		checked.push(await forItem(index, () => checkItem(context, index, settingsFor(index))));
	}

	const answer = async (task: Task | ItemResult, index: number): Promise<ItemResult> =>
		isTask(task)
			? forItem(
					index,
					async () => (await router.ask(await task.loadInput(), task.settings, signal)).result,
				)
			: task;
	const settings = checked.find(isTask)?.settings;
	const outputs = toOutputs(
		context,
		await pMap(checked, answer, { concurrency: settings?.policy.concurrency ?? 1 }),
	);

	hintAtMissingKeys(context, router.credentials, settings?.rows ?? []);
	hintAtLooseOutputs(context, outputs);
	return outputs;
}
