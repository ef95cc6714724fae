import { setImmediate as yieldToOthers } from 'node:timers/promises';
import type { IExecuteFunctions, INodeExecutionData } from 'n8n-workflow';
import pMap from 'p-map';
import { yieldIfBusy } from '../../shared/base/yieldIfBusy';
import type { Result } from '../../shared/engine/result';
import { nodeError } from '../../shared/n8n/context';
import { NodeRouter } from '../../shared/n8n/router';
import { deadEndCheck } from '../output/deadEnds';
import {
	hintAtAttempts,
	hintAtLooseOutputs,
	hintAtMissingKeys,
	hintAtWarnings,
} from '../output/hints';
import { checkItem, invalidItem, type Task } from '../input';
import { itemParameters } from '../input/itemParameters';
import { BROKEN_OFF, replyStream } from '../output/replyStream';
import { asResult, fateOf, toOutputs, type ItemResult, type Settled } from '../output/outputs';
import { isTool } from '../tool';

/** Checking items, or serving them from memory, never waits. Other executions must get their turn. */
const LONGEST_STRETCH_MS = 50;

/** The first round of calls pays a quarter more to write the cache, and half a round of reads makes up for it. */
const FEWEST_ROUNDS_TO_CACHE = 1.5;

const isTask = (checked: Task | Settled | ItemResult): checked is Task => 'loadInput' in checked;

/** Whether later items can read a task's system text from the provider's cache. Those that run beside it cannot. */
function batchCheck(tasks: Task[], concurrency: number): (task: Task) => boolean {
	const counts = new Map<string, number>();
	for (const { systemKey } of tasks) counts.set(systemKey, (counts.get(systemKey) ?? 0) + 1);
	return ({ systemKey }) => (counts.get(systemKey) ?? 0) >= concurrency * FEWEST_ROUNDS_TO_CACHE;
}

export async function generate(context: IExecuteFunctions): Promise<INodeExecutionData[][]> {
	const failure = new AbortController();
	const signal = AbortSignal.any([failure.signal, context.getExecutionCancelSignal() ?? []].flat());
	const router = new NodeRouter(context);
	const parametersOf = itemParameters(context);
	const deadEndOf = deadEndCheck(context);
	let yieldedAt = performance.now();

	/** Throws if the item would vanish, unless a continue mode gives it another way out. */
	function settle(result: ItemResult, index: number, forVisitor?: string): Settled {
		const deadEnd = deadEndOf(asResult(result), index, forVisitor);
		if (deadEnd && !context.continueOnFail()) throw deadEnd;
		return { result, deadEnd };
	}

	/** Were the node itself to throw under a continue mode, n8n would send its input out by Success. */
	async function forItem<T>(index: number, work: () => Promise<T>): Promise<T | Settled> {
		if (performance.now() - yieldedAt > LONGEST_STRETCH_MS) {
			await yieldToOthers();
			yieldedAt = performance.now();
		}
		try {
			return await work();
		} catch (cause) {
			const error = nodeError(context.getNode(), cause, index);
			if (context.continueOnFail() && !signal.aborted) return settle(error, index);
			// The answers of the items that run beside this one would be paid for and lost.
			failure.abort();
			throw error;
		}
	}

	async function check(index: number): Promise<Task | Settled> {
		const parameters = await yieldIfBusy(() => parametersOf(index));
		if (parameters instanceof Error) return settle(invalidItem(context, parameters), index);
		const task = await checkItem(context, index, parameters);
		if (isTask(task)) return task;
		const settled = settle(task, index);
		await replyStream(context, parameters.settings)?.end({ result: task });
		return settled;
	}

	async function ask(
		{ settings, loadInput }: Task,
		index: number,
		isInBatch: boolean,
	): Promise<Settled> {
		const input = { ...(await loadInput()), isInBatch };
		const stream = replyStream(context, settings, input);
		const audience = {
			onText: stream?.write,
			isInteractive: context.isStreaming(),
			fateOf: (result: Result) => fateOf(context, result, deadEndOf(result, index)),
		};
		const response = await router.forItem(index).ask({ ...input, ...audience }, settings, signal);
		const { result, isBrokenOff } = response;
		if (isBrokenOff) await stream?.breakOff(result.output);
		const settled = settle(result, index, isBrokenOff ? BROKEN_OFF : undefined);
		await stream?.end(response);
		return { ...settled, rules: settings.rules };
	}

	// All are checked before the first call, so that none is paid for and then lost.
	const checked: Array<Task | Settled> = [];
	for (const index of context.getInputData().keys()) {
		checked.push(await forItem(index, () => check(index)));
	}

	const settings = checked.find(isTask)?.settings;
	const concurrency = settings?.policy.concurrency ?? 1;
	const isInBatch = batchCheck(checked.filter(isTask), concurrency);
	const items = await pMap(
		checked,
		(task, index) =>
			isTask(task) ? forItem(index, () => ask(task, index, isInBatch(task))) : task,
		{ concurrency },
	);
	const outputs = toOutputs(context, items);

	hintAtMissingKeys(context, router.credentials, settings?.rows ?? []);
	hintAtLooseOutputs(context, outputs);
	const results = items.map(({ result }) => asResult(result));
	if (isTool(context)) results.forEach((result) => hintAtAttempts(context, result));
	hintAtWarnings(
		context,
		results.flatMap(({ warnings }) => warnings),
	);
	return outputs;
}
