import type { IExecuteFunctions } from 'n8n-workflow';
import type { Result, Status } from '../shared/engine/result';
import { nodeOf } from '../shared/n8n/context';

const NOTICES: Record<Status, string> = {
	success: 'This is an answer.',
	stale: 'STALE: no model could be reached. This is an earlier answer to the same request.',
	degraded: 'FAILED: no model could answer. The output is an apology, not an answer.',
	invalid: 'INVALID: the request was not sent. The output says what is wrong with it.',
};

/** Not `isToolExecution()`, which is false under the Agent's version 3. */
export const isTool = (context: IExecuteFunctions): boolean =>
	nodeOf(context).type.endsWith('Tool');

/** All of this goes into the agent's prompt, so it holds no alert, address or cause. */
export const toolReply = ({ status, output }: Result): object => ({
	notice: NOTICES[status],
	output,
});
