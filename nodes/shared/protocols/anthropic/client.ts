import { DEFAULT_MAX_TOKENS } from '../../options/row';
import type { Client } from '../protocol';
import { readReply, readUsage } from './reply';
import { PARAM_NAMES, TOOL_RULES, writeRequest } from './request';
import { MessageAccumulator } from './stream';

/** https://docs.anthropic.com/en/api/messages */
export const client: Client = {
	path: () => '/messages',
	paramNames: PARAM_NAMES,
	lacksFiles: ['audio'],
	defaultMaxTokens: DEFAULT_MAX_TOKENS,
	toolRules: TOOL_RULES,
	writeRequest,
	readReply,
	readUsage,
	newAccumulator: () => new MessageAccumulator(),
};
