import type { IExecuteFunctions, INodeExecutionData } from 'n8n-workflow';
import { asArray, asObject, asString } from '../../shared/base/json';
import { nodeError, nodeOf } from '../../shared/n8n/context';
import { executionLink } from '../../shared/n8n/origin';
import { parameter, settingsOf } from '../../shared/n8n/parameters';
import { NodeRouter } from '../../shared/n8n/router';
import { CHAIN_OPTIONS } from '../../shared/options/chain';
import type { Settings } from '../../shared/settings/settings';
import { usesOption } from '../fields';
import { hintAtWarnings } from '../output/hints';
import { toItem } from '../output/outputs';
import { isTool } from '../tool';
import { generate } from './generate';
import type { Inspection } from './inspection';
import { reset } from './reset';
import { report, status } from './status';
import { test } from './testChain';

const INSPECTIONS = { report, reset, status, test } satisfies Record<string, Inspection>;
const INSPECTION_NAMES = Object.keys(INSPECTIONS) as Array<keyof typeof INSPECTIONS>;

/** Leaves out the rules and options that the node keeps for Generate. */
function settingsFor(context: IExecuteFunctions, operation: string): Settings {
	const value = (name: string) => parameter(context, name, 0).value;
	const used = Object.keys(CHAIN_OPTIONS).filter((name) => usesOption(operation, name));
	return settingsOf(context, 'node', (name) => {
		if (name === 'validation') return {};
		if (name !== 'options') return value(name);
		return Object.fromEntries(used.map((option) => [option, value(`options.${option}`)]));
	});
}

/** A page is a file too, so that it opens from the editor. An agent could do nothing with that. */
async function itemOf(context: IExecuteFunctions, finding: object): Promise<INodeExecutionData> {
	const item = toItem(finding, 0);
	const { html } = item.json;
	if (typeof html !== 'string' || isTool(context)) return item;
	const data = await context.helpers.prepareBinaryData(
		Buffer.from(html),
		'llm-chain-report.html',
		'text/html',
	);
	return { ...item, binary: { data } };
}

/** These concern the chain and not an item, so they run once, with the first item's settings. */
async function inspect(context: IExecuteFunctions): Promise<INodeExecutionData[]> {
	try {
		const field = (name: string) => parameter(context, name, 0);
		const operation =
			field('operation').oneOf(INSPECTION_NAMES) ?? field('operation').fail('is empty');
		const findings = await INSPECTIONS[operation]({
			settings: settingsFor(context, operation),
			router: new NodeRouter(context),
			field,
			workflowId: context.getWorkflow().id,
			linkTo: executionLink(context),
			signal: context.getExecutionCancelSignal(),
		});
		const warnings = findings.flatMap((finding) => asArray(asObject(finding).warnings));
		hintAtWarnings(context, warnings.map(asString));
		return await Promise.all(findings.map((finding) => itemOf(context, finding)));
	} catch (cause) {
		const error = nodeError(context.getNode(), cause, 0);
		if (!context.continueOnFail()) throw error;
		return [{ ...toItem({ error: error.message }, 0), error }];
	}
}

export async function runOperation(context: IExecuteFunctions): Promise<INodeExecutionData[][]> {
	const { operation = 'generate' } = nodeOf(context).parameters;
	return operation === 'generate' ? generate(context) : [await inspect(context)];
}
