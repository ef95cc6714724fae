import type { IExecuteFunctions } from 'n8n-workflow';

const REPORTS = 20;

/**
 * Returns a function to call as each item is done. While a node runs, n8n lets it reach only the
 * console of the editor's browser, and only in a manual execution.
 */
export function progressReporter(context: IExecuteFunctions): () => void {
	const total = context.getInputData().length;
	const step = Math.ceil(total / REPORTS);
	let done = 0;
	return () => {
		done += 1;
		const isDue = done % step === 0 || done === total;
		if (total > 1 && isDue) context.sendMessageToUI(`${done} of ${total} items done`);
	};
}
