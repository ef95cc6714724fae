import type { IExecuteFunctions, INodeExecutionData } from 'n8n-workflow';
import { escapeHtml } from '../../shared/base/text';
import type { Result } from '../../shared/engine/result';
import type { Credentials } from '../../shared/n8n/credentials';
import { ownerNotes } from '../../shared/n8n/ownerNotes';
import { SLOTS } from '../../shared/models/http/slots';
import { nodeOf } from '../../shared/n8n/context';
import { CONNECTED } from '../../shared/settings/connectedRows';
import type { RowSettings } from '../../shared/settings/rows';
import { Graph } from '../graph';
import { OUTPUT_NAMES } from './outputs';

const MOST_WARNINGS = 5;

/** A hint is HTML, so text from outside must be escaped. */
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
	hint(context, 'info', message);
}

/** A tool's item goes to the agent and names no row, so its owner reads them here. */
export function hintAtAttempts(context: IExecuteFunctions, result: Result): void {
	const lines = ownerNotes(result).map(escapeHtml);
	const isSmooth = result.status === 'success' && lines.length === 1;
	if (lines.length > 0) hint(context, isSmooth ? 'info' : 'warning', lines.join('<br>'));
}

/** An item's `warnings` are a column far to the right, where nobody looks. */
export function hintAtWarnings(context: IExecuteFunctions, warnings: string[]): void {
	const distinct = [...new Set(warnings)];
	for (const warning of distinct.slice(0, MOST_WARNINGS))
		hint(context, 'warning', escapeHtml(warning));
	if (distinct.length > MOST_WARNINGS)
		hint(context, 'warning', 'The items have more in their <b>warnings</b>.');
}

export function hintAtLooseOutputs(
	context: IExecuteFunctions,
	outputs: INodeExecutionData[][],
): void {
	if (outputs.length === 1) return;
	const { name: nodeName, onError } = nodeOf(context);
	const connections = new Graph(context).targets(nodeName);
	const isWired = connections.flat().length > 0;
	// An error item is listed under Degraded until n8n moves it to the error output.
	const staying = outputs.map((items) =>
		items.filter(({ json }) => onError !== 'continueErrorOutput' || json.error === undefined),
	);

	for (const [index, name] of OUTPUT_NAMES.entries()) {
		const count = staying[index]?.length ?? 0;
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
