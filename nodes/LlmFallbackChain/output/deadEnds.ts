import type { IExecuteFunctions } from 'n8n-workflow';
import type { Result } from '../../shared/engine/result';
import { ExplainedError, nodeOf } from '../../shared/n8n/context';
import { Graph } from '../graph';
import { OUTPUT_NAMES, OUTPUT_OF } from './outputs';
import { isTool } from '../tool';

/** Why each row gave no answer: its last failure, or why it was not called. */
function causes({ attempts, skipped }: Result): string[] {
	const byRow = new Map([...skipped, ...attempts].map((one) => [one.provider, one.message]));
	return [...byRow].map(([row, message]) => `${row}: ${message}`.replace(/\s+/g, ' '));
}

function explain(result: Result, itemIndex: number, forVisitor?: string): ExplainedError {
	const output = OUTPUT_NAMES[OUTPUT_OF[result.status]];
	const isInvalid = result.status === 'invalid';
	const what = isInvalid ? 'could not be sent' : 'got no answer from any provider';
	const stale = result.stale ? ' An earlier answer to the same request was found.' : '';
	const remedy = `Connect the ${output} output to the nodes that should handle such an item, or to a No Operation node if it may be dropped.`;
	return new ExplainedError(
		`Item ${itemIndex + 1} ${what}, and the ${output} output leads nowhere.${stale}`,
		[...(isInvalid ? [result.output] : causes(result)), remedy],
		forVisitor ?? (result.degraded ? result.output : undefined),
	);
}

/** Gives the error for an item that would vanish, since n8n drops what leaves by a loose output. */
export function deadEndCheck(
	context: IExecuteFunctions,
): (result: Result, itemIndex: number, forVisitor?: string) => ExplainedError | undefined {
	const targets = new Graph(context).targets(nodeOf(context).name);
	const isTrial = context.getMode() === 'manual' && targets.flat().length === 0;
	const isExempt = isTrial || isTool(context);
	return (result, itemIndex, forVisitor) => {
		const isKept = result.status === 'success' || targets[OUTPUT_OF[result.status]]?.length;
		return isExempt || isKept ? undefined : explain(result, itemIndex, forVisitor);
	};
}
