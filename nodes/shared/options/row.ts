import {
	boolean,
	document,
	integer,
	limit,
	LONGEST_TIMEOUT_MS,
	name,
	number,
	oneOf,
	seconds,
	timeout,
} from './kinds';
import { option } from './option';

/** Anthropic demands a limit, so it gets this one when none is set. */
export const DEFAULT_MAX_TOKENS = 8192;

/** Options of the whole chain that a row can set for itself. */
export const TUNING_OPTIONS = {
	maxTokens: option(limit(integer({ min: 1 })), {
		label: 'Maximum Number of Tokens',
		help: 'The most that a model may write, its reasoning included',
		initial: DEFAULT_MAX_TOKENS,
	}),
	temperature: option(number({ min: 0, max: 2 }), {
		label: 'Temperature',
		help: 'How varied the answers are; many current models refuse any value',
		initial: 1,
	}),
	reasoningEffort: option(
		oneOf({ none: ['None'], low: ['Low'], medium: ['Medium'], high: ['High'] }),
		{
			label: 'Reasoning Effort',
			help: 'How much a model thinks before it answers; a model without such a setting goes without it',
			initial: 'low',
		},
	),
	timeoutSeconds: option(timeout, {
		label: 'Timeout of Silence (Seconds)',
		help: 'The longest that a row may send nothing before the next one is tried; 0 sets no limit',
		default: 60,
		policyKey: 'timeout_ms',
		policyKind: limit(number({ min: 10, max: LONGEST_TIMEOUT_MS }), LONGEST_TIMEOUT_MS),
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
		help: 'USD per million input tokens. For a free model, set this and Price of Output to 0',
	}),
	outputPrice: option(number({ min: 0 }), {
		label: 'Price of Output',
		help: 'USD per million output tokens, to work out the cost',
	}),
	cachedInputPrice: option(number({ min: 0 }), {
		label: 'Price of Cached Input',
		help: "USD per million input tokens that are read from the provider's cache",
	}),
	dailyBudgetUsd: option(number({ min: 0 }), {
		label: 'Daily Budget (USD)',
		help: 'The most that the row may cost in a UTC day',
		initial: 10,
	}),
	stream: option(boolean, {
		label: 'Stream From the Provider',
		help: 'Whether to ask for a stream, which is what tells a slow answer from a dead one',
		default: true,
	}),
	requestsPerMinute: option(limit(integer({ min: 1, max: 1_000_000 })), {
		label: 'Rate Limit (Requests per Minute)',
		help: 'The most calls to this row in any minute, across all processes on one store',
		initial: 60,
	}),
	maxWaitSeconds: option(seconds(), {
		label: 'Rate Limit Wait (Seconds)',
		help: 'How long a request queues for this row before it moves on to the next',
		default: 0,
	}),
	weight: option(number({ min: 0, max: 1_000_000 }), {
		label: 'Weight',
		help: 'Neighbouring rows that have one share the traffic in that proportion, and back each other up',
		initial: 1,
	}),
	repairAttempts: option(integer({ min: 0, max: 10 }), {
		label: 'Repair Attempts',
		help: 'How often this row may correct a poor answer; 0 hands it straight to the next row',
		default: 1,
		initial: 0,
	}),
	...TUNING_OPTIONS,
};
