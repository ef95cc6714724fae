import type { INodeExecutionData, ISupplyDataFunctions } from 'n8n-workflow';
import { ExplainedError } from '../shared/n8n/context';
import type { Credentials } from '../shared/n8n/credentials';

/** By batch and node, since an agent asks for its model anew for every item. */
const findings = new WeakMap<INodeExecutionData[], Map<string, Promise<string | undefined>>>();

/**
 * n8n's agents and chains ask for the first item's model whichever item they work on, so one item's
 * data would go out under another's key.
 */
export async function refuseDifferingCredentials(
	context: ISupplyDataFunctions,
	credentials: Credentials,
): Promise<void> {
	const items = context.getInputData(0, 'main');
	if (items.length < 2) return;

	const { name } = context.getNode();
	const byNode = findings.get(items) ?? new Map<string, Promise<string | undefined>>();
	const finding = byNode.get(name) ?? credentials.findDiffering(items.length);
	findings.set(items, byNode.set(name, finding));

	const differing = await finding;
	if (differing === undefined) return;
	throw new ExplainedError(
		`The credential "${differing}" differs from item to item, and n8n does not tell a chat model which item it is answering. Nothing was sent. Put a Loop Over Items node with a Batch Size of 1 before the agent or chain.`,
	);
}
