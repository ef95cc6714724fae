import { document, integer, name, number, oneOf, seconds } from './kinds';
import { LIMITS } from './limits';
import { option } from './option';

/** Anthropic demands a limit, so it gets this one when none is set. */
export const DEFAULT_MAX_TOKENS = 8192;

/** Options of the whole chain that a row can set for itself. */
export const TUNING_OPTIONS = {
	maxTokens: option(integer({ min: 1 }), {
		label: 'Maximum Number of Tokens',
		help: 'The most that a model may write, its reasoning included',
		initial: DEFAULT_MAX_TOKENS,
	}),
	temperature: option(number({ min: 0, max: 2 }), {
		label: 'Temperature',
		help: 'How varied the answers are; many current models refuse any value',
		initial: 1,
	}),
	timeoutSeconds: option(seconds(0.01), {
		label: 'Timeout per Attempt (Seconds)',
		help: 'How long to wait for one whole reply before trying the next row',
		default: 60,
		policyKey: 'timeout_ms',
		policyKind: number({ min: 10, max: LIMITS.seconds * 1000 }),
	}),
};

export const ROW_OPTIONS = {
	name: option(name, {
		label: 'Name',
		help: 'What this row is called in results, logs and alerts',
		placeholder: 'e.g. deepseek',
	}),
	api: option(oneOf({ chat: ['Chat Completions'], responses: ['Responses'] }), {
		label: 'API',
		help: 'For OpenAI-compatible rows; some OpenAI models take tools only through Responses',
		default: 'chat',
	}),
	extraBody: option(document<Record<string, unknown>>(), {
		label: 'Extra Body',
		help: "JSON that is merged, in depth, into this provider's request",
		default: '{}',
	}),
	inputPrice: option(number({ min: 0 }), {
		label: 'Price of Input',
		help: 'USD per million input tokens, to work out the cost',
	}),
	outputPrice: option(number({ min: 0 }), {
		label: 'Price of Output',
		help: 'USD per million output tokens, to work out the cost',
	}),
	...TUNING_OPTIONS,
};
