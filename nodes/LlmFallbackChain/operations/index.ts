import type { IExecuteFunctions, INodeExecutionData } from 'n8n-workflow';
import { nodeError } from '../../shared/n8n/context';
import { parameter, readNodeSettings } from '../../shared/n8n/parameters';
import { NodeRouter } from '../../shared/n8n/router';
import { toItem } from '../outputs';
import { generate } from './generate';
import type { Inspection } from './inspection';
import { reset } from './reset';
import { report, status } from './status';
import { test } from './testChain';

const INSPECTIONS = { report, reset, status, test } satisfies Record<string, Inspection>;
const INSPECTION_NAMES = Object.keys(INSPECTIONS) as Array<keyof typeof INSPECTIONS>;

/** These concern the chain and not an item, so they run once, with the first item's settings. */
async function inspect(context: IExecuteFunctions): Promise<INodeExecutionData[]> {
	try {
		const field = (name: string) => parameter(context, name, 0);
		const operation =
			field('operation').oneOf(INSPECTION_NAMES) ?? field('operation').fail('is empty');
		const findings = await INSPECTIONS[operation]({
			settings: readNodeSettings(context, 'node', 0),
			router: new NodeRouter(context),
			field,
			signal: context.getExecutionCancelSignal(),
		});
		return findings.map((finding) => toItem(finding, 0));
	} catch (cause) {
		const error = nodeError(context.getNode(), cause, 0);
		if (!context.continueOnFail()) throw error;
		return [{ ...toItem({ error: error.message }, 0), error }];
	}
}

export async function runOperation(context: IExecuteFunctions): Promise<INodeExecutionData[][]> {
	const { operation = 'generate' } = context.getNode().parameters;
	return operation === 'generate' ? generate(context) : [await inspect(context)];
}
