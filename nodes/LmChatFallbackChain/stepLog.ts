import { clip } from '../shared/base/text';
import type { ChainResponse } from '../shared/engine/response';

const LONGEST_ARGUMENTS = 500;

/** What n8n's log keeps of one call of the model. */
export type StepLog = ReturnType<typeof stepLog>;

function summary({ result, reply }: ChainResponse): string {
	const { final_provider, model, cached, attempts, skipped, warnings } = result;
	const calls = (reply?.toolCalls ?? []).map(
		({ name, input }) => `Calls ${name} with ${clip(JSON.stringify(input), LONGEST_ARGUMENTS)}`,
	);
	const setbacks = [
		...attempts.flatMap(({ provider, fail_reason }) =>
			fail_reason ? `${provider} failed (${fail_reason})` : [],
		),
		...skipped.map(({ provider, reason }) => `${provider} was skipped (${reason})`),
	];
	const source = `${cached ? 'From the cache, first answered' : 'Answered'} by ${final_provider} (${model})`;
	const after = setbacks.length > 0 ? `, after ${[...new Set(setbacks)].join(', ')}` : '';
	return [...calls, `${source}${after}.`, ...warnings].join('\n\n');
}

export function stepLog(response: ChainResponse) {
	const { final_provider, model, attempts, skipped, usage, cached, drill } = response.result;
	const { request_id, alerts, warnings } = response.result;
	return {
		summary: summary(response),
		...{ final_provider, model, attempts, skipped, usage, cached, drill },
		...{ request_id, alerts, warnings },
	};
}
