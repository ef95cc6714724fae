import { STRICT_DIALECT } from '../openai/jsonMode';
import type { Client } from '../protocol';
import { readReply, readUsage } from './reply';
import { PARAM_NAMES, writeRequest } from './request';
import { ChatAccumulator } from './stream';

/** https://platform.openai.com/docs/api-reference/chat */
export const client: Client = {
	path: () => '/chat/completions',
	paramNames: PARAM_NAMES,
	toolRules: { strict: STRICT_DIALECT },
	writeRequest,
	readReply,
	readUsage,
	newAccumulator: () => new ChatAccumulator(),
};
