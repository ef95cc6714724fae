import { clip } from '../shared/base/text';
import type { ChainResponse } from '../shared/engine/response';
import { ownerNotes } from '../shared/n8n/ownerNotes';

const LONGEST_ARGUMENTS = 500;

/** What n8n's log keeps of one call of the model. */
export type StepLog = ReturnType<typeof stepLog>;

export function stepLog({ result, reply }: ChainResponse) {
	const calls = (reply?.toolCalls ?? []).map(
		({ name, input }) => `Calls ${name} with ${clip(JSON.stringify(input), LONGEST_ARGUMENTS)}`,
	);
	const { final_provider, model, attempts, skipped, usage, cached, drill } = result;
	const { request_id, alerts, warnings } = result;
	return {
		summary: [...calls, ...ownerNotes(result), ...warnings].join('\n\n'),
		...{ final_provider, model, attempts, skipped, usage, cached, drill },
		...{ request_id, alerts, warnings },
	};
}
