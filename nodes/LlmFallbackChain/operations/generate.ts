import { setImmediate as yieldToOthers } from 'node:timers/promises';
import type { IExecuteFunctions, INodeExecutionData, NodeOperationError } from 'n8n-workflow';
import pMap from 'p-map';
import { inTurn } from '../../shared/base/inTurn';
import type { Result } from '../../shared/engine/result';
import { nodeError } from '../../shared/n8n/context';
import { settingsReader } from '../../shared/n8n/parameters';
import { NodeRouter } from '../../shared/n8n/router';
import { hintAtLooseOutputs, hintAtMissingKeys } from '../hints';
import { checkItem, type Task } from '../input';
import { liveOutput } from '../liveOutput';
import { toOutputs, type ItemResult, type Outcome } from '../outputs';
import { progressReporter } from '../progress';

/** Checking items, or serving them from memory, never waits. Other executions must get their turn. */
const LONGEST_STRETCH_MS = 50;

const isTask = (checked: Task | ItemResult): checked is Task => 'loadInput' in checked;

export async function generate(context: IExecuteFunctions): Promise<INodeExecutionData[][]> {
	const signal = context.getExecutionCancelSignal();
	const router = new NodeRouter(context);
	const settingsFor = settingsReader(context);
	const reportProgress = progressReporter(context);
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

	async function check(index: number): Promise<Task | Result> {
		const settings = await inTurn(() => settingsFor(index));
		const task = await checkItem(context, index, settings);
		if (!isTask(task)) await liveOutput(context, settings)?.end({ result: task });
		return task;
	}

	async function ask({ settings, loadInput }: Task): Promise<Result> {
		const input = await loadInput();
		const live = liveOutput(context, settings, input);
		const audience = { onText: live?.write, isInteractive: context.isStreaming() };
		const response = await router.ask({ ...input, ...audience }, settings, signal);
		await live?.end(response);
		return response.result;
	}

	async function answer(task: Task | ItemResult, index: number): Promise<Outcome> {
		const outcome = isTask(task)
			? { result: await forItem(index, () => ask(task)), rules: task.settings.rules }
			: { result: task };
		reportProgress();
		return outcome;
	}

	// All are checked before the first call, so that none is paid for and then lost.
	const checked: Array<Task | ItemResult> = [];
	for (const index of context.getInputData().keys()) {
		checked.push(await forItem(index, () => check(index)));
	}

	const settings = checked.find(isTask)?.settings;
	const outputs = toOutputs(
		context,
		await pMap(checked, answer, { concurrency: settings?.policy.concurrency ?? 1 }),
	);

	hintAtMissingKeys(context, router.credentials, settings?.rows ?? []);
	hintAtLooseOutputs(context, outputs);
	return outputs;
}
