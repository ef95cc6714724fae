import type { IExecuteFunctions, INodeExecutionData, Workflow } from 'n8n-workflow';
import type { Credentials } from '../shared/n8n/credentials';
import { SLOTS } from '../shared/models/http/slots';
import { CONNECTED } from '../shared/settings/connectedRows';
import type { RowSettings } from '../shared/settings/rows';
import { OUTPUT_NAMES } from './outputs';

/** A hint is HTML, so none of these holds text from outside. */
const hint = (context: IExecuteFunctions, type: 'info' | 'warning', message: string) =>
	context.addExecutionHints({ message, type, location: 'outputPane' });

export function hintAtMissingKeys(
	context: IExecuteFunctions,
	credentials: Credentials,
	rows: RowSettings[],
) {
	const keyless = rows.flatMap(({ provider }) =>
		provider !== CONNECTED && credentials.slotProblem(provider) ? provider : [],
	);
	if (keyless.length === 0) return;
	const labels = [...new Set(keyless.map((provider) => SLOTS[provider].label))].join(', ');
	const message = `No credential is selected for: ${labels}. Those rows are skipped until they have one.`;
	hint(context, keyless.length === rows.length ? 'warning' : 'info', message);
}

export function hintAtLooseOutputs(
	context: IExecuteFunctions,
	outputs: INodeExecutionData[][],
): void {
	// No public method tells which output a connection leaves from.
	const { workflow } = context as { workflow?: Partial<Workflow> };
	if (!workflow?.connectionsBySourceNode || outputs.length === 1) return;
	const connections = workflow.connectionsBySourceNode[context.getNode().name]?.main ?? [];
	const isWired = connections.some((targets) => targets?.length);

	for (const [index, name] of OUTPUT_NAMES.entries()) {
		const count = outputs[index]?.length ?? 0;
		// An answer from a node that leads nowhere at all is someone trying it out.
		if (count === 0 || connections[index]?.length || (index === 0 && !isWired)) continue;
		const items = count === 1 ? '1 item' : `${count} items`;
		hint(
			context,
			'warning',
			`${items} left by the <b>${name}</b> output, which is not connected to anything.`,
		);
	}
}
