import { STRICT_DIALECT } from '../openai/jsonMode';
import type { Client } from '../protocol';
import { readReply, readUsage } from './reply';
import { PARAM_NAMES, writeRequest } from './request';
import { ResponseAccumulator } from './stream';

/** https://platform.openai.com/docs/api-reference/responses */
export const client: Client = {
	path: () => '/responses',
	paramNames: PARAM_NAMES,
	leastMaxTokens: 16,
	lacksFiles: ['audio'],
	toolRules: { strict: STRICT_DIALECT, takesFilesInResults: true },
	writeRequest,
	readReply,
	readUsage,
	newAccumulator: () => new ResponseAccumulator(),
};
