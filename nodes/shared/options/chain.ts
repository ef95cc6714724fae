import * as kind from './kinds';
import { LIMITS } from './limits';
import { option } from './option';
import { TUNING_OPTIONS } from './row';

/** What a row's name is made of. The editor compares these as text, so each is listed by itself. */
const NAMING_FIELDS = Array.from({ length: LIMITS.rows }, (_, index) =>
	['provider', 'listedModel', 'model.value', 'options.name'].map(
		(field) => `providers.values[${index}].${field}`,
	),
).flat();

/** The editor's list of the rows' names. A name that it lacks, such as a connected node's, is kept. */
export const rowList = (type: 'options' | 'multiOptions') => ({
	type,
	allowArbitraryValues: true,
	typeOptions: { loadOptionsMethod: 'offerRows', loadOptionsDependsOn: NAMING_FIELDS },
});

/** Which chain is meant. Every operation needs these. */
export const IDENTITY_OPTIONS = {
	chainName: option(kind.name, {
		label: 'Chain Name',
		help: "Nodes with the same name share circuits, cache and statistics. If it is empty, the workflow's ID is used.",
		placeholder: 'e.g. support-bot',
	}),
	policyJson: option(kind.document<string | object>(), {
		label: 'Policy JSON',
		help: "A policy document that several workflows share; it overrides this node's options",
	}),
	postgresSchema: option(kind.schemaName, {
		label: 'Postgres Schema',
		help: 'The schema that holds the tables of the Postgres store; it is created if missing',
		default: 'public',
	}),
};

const REQUEST_OPTIONS = {
	systemPrompt: option(kind.text(4), {
		label: 'System Prompt',
		help: 'Instructions that go before every prompt',
	}),
	binaryProperties: option(kind.words, {
		label: 'Attachments',
		help: "Names of input binary fields whose images, PDFs, recordings or text files go with the prompt, or * for all of the item's files",
		placeholder: 'e.g. data, or * for all',
		default: '',
		on: ['node'],
	}),
	concurrency: option(kind.integer({ min: 1 }), {
		label: 'Concurrency',
		help: 'How many items are answered side by side; their order is kept',
		default: 1,
		on: ['node'],
	}),
	streamOutput: option(kind.boolean, {
		label: 'Stream Output',
		help: 'Whether to send the answer as it is written when the workflow streams its response. Unless this is set, it is sent only if no other node writes the reply.',
		default: true,
		on: ['node'],
	}),
	degradedMessage: option(kind.text(), {
		label: 'Degraded Message',
		help: 'The output when there is no answer at all',
		default: 'Sorry, the service is not available right now. Please try again shortly.',
		policyKey: 'degraded_message',
		on: ['node', 'endpoint', 'library'],
	}),
};

const RETRY_OPTIONS = {
	preferredProvider: option(kind.name, {
		label: 'Preferred Provider',
		help: 'A row to try first',
		editor: rowList('options'),
	}),
	totalTimeoutSeconds: option(kind.timeout, {
		label: 'Timeout in Total (Seconds)',
		help: 'The most that all calls and waits for one request may take; 0 sets no limit',
		default: 600,
	}),
	adaptiveTimeout: option(kind.boolean, {
		label: 'Timeout Adapts',
		help: 'Whether to try the next row sooner when one is far slower than it usually is',
		default: true,
	}),
	retryBackoffMs: option(kind.waits, {
		label: 'Retry Backoff (Ms)',
		help: 'The wait before each further round over the rows; empty for one round only',
		default: '1000, 3000',
		policyKey: 'retry_backoff_ms',
	}),
	repairAttempts: option(kind.integer({ min: 0, max: 10 }), {
		label: 'Repair Attempts',
		help: 'How often a model is told what was wrong with its answer and asked again',
		default: 1,
	}),
	onRefusal: option(kind.oneOf({ next: ['Try the Next Row'], stop: ['Stop'] }), {
		label: 'On Refusal',
		help: 'What to do when a model refuses to answer',
		default: 'next',
	}),
	simulateFailure: option(kind.words, {
		label: 'Simulate Failure',
		help: 'Rows to fail without calling them, as a drill',
		default: '',
		editor: { ...rowList('multiOptions'), default: [] },
	}),
};

const CIRCUIT_OPTIONS = {
	failureThreshold: option(kind.integer({ min: 1, max: 1_000_000 }), {
		label: 'Circuit Failure Threshold',
		help: 'How many requests in a row must find a row down before it is skipped',
		default: 3,
		policyKey: 'circuit_breaker.failure_threshold',
	}),
	cooldownSeconds: option(kind.seconds(), {
		label: 'Circuit Cooldown (Seconds)',
		help: 'The longest that a failing row is skipped; the first tries come within seconds',
		default: 300,
		policyKey: 'circuit_breaker.cooldown_seconds',
	}),
	rateLimitCooldownSeconds: option(kind.seconds(), {
		label: 'Rate Limit Cooldown (Seconds)',
		help: 'How long a rate-limited row is skipped when its provider names no time',
		default: 60,
	}),
};

const STORE_OPTIONS = {
	cacheWindowHours: option(kind.hours, {
		label: 'Cache Window for Stale Answers (Hours)',
		help: 'How old an earlier answer may be when every row fails; 0 turns this off',
		default: 24,
		inChat: {
			default: 0,
			help: 'How old an earlier answer may be when every row fails; 0 turns this off. Most clients cannot tell such an answer from a new one.',
		},
		policyKey: 'cache_window_hours',
		on: ['node', 'endpoint', 'library'],
	}),
	promptCaching: option(kind.oneOf({ auto: ['Automatic'], off: ['Off'] }), {
		label: 'Prompt Caching',
		help: "Whether a prompt's beginning is marked for the provider's cache when it will be sent again, which lowers its price",
		default: 'auto',
	}),
	freshCacheSeconds: option(kind.seconds(0, 87_600 * 3600), {
		label: 'Cache Fresh Answers (Seconds)',
		help: 'Reuse an answer this young without calling any provider; 0 turns this off',
		default: 0,
	}),
	cacheScope: option(kind.scope, {
		label: 'Cache Scope',
		help: 'A customer or tenant ID; answers are never shared between scopes',
		on: ['node', 'model', 'library'],
	}),
	logText: option(kind.boolean, {
		label: 'Log Text',
		help: "Whether the log holds callers' names. On Postgres, it then also holds prompts, answers and error messages.",
		default: true,
	}),
	retentionDays: option(kind.days, {
		label: 'Log Retention (Days)',
		help: "How long the store keeps this node's requests in its log; 0 keeps all of them",
		// The report offers last month, which may have begun two months of 31 days ago.
		default: 62,
	}),
};

const BUDGET_OPTIONS = {
	dailyBudgetUsd: option(kind.number({ min: 0 }), {
		label: 'Daily Budget (USD)',
		help: 'The most that the chain may cost in a UTC day',
		initial: 10,
	}),
	monthlyBudgetUsd: option(kind.number({ min: 0 }), {
		label: 'Monthly Budget (USD)',
		help: 'The most that the chain may cost in a calendar month, in UTC',
		initial: 100,
	}),
	scopeDailyBudgetUsd: option(kind.number({ min: 0 }), {
		label: 'Daily Budget per Caller (USD)',
		help: 'The most that each Cache Scope, or on the endpoint each caller, may cost in a UTC day',
		initial: 1,
	}),
	scopeMonthlyBudgetUsd: option(kind.number({ min: 0 }), {
		label: 'Monthly Budget per Caller (USD)',
		help: 'The most that each Cache Scope, or on the endpoint each caller, may cost in a calendar month',
		initial: 10,
	}),
	callerDailyBudgetsUsd: option(kind.amounts, {
		on: ['endpoint'],
		label: 'Daily Budgets of Named Callers (USD)',
		help: "A caller's name and amount on each line. For that caller, it replaces the Daily Budget per Caller",
		placeholder: 'acme: 5',
	}),
	callerMonthlyBudgetsUsd: option(kind.amounts, {
		on: ['endpoint'],
		label: 'Monthly Budgets of Named Callers (USD)',
		help: "A caller's name and amount on each line. For that caller, it replaces the Monthly Budget per Caller",
		placeholder: 'acme: 50',
	}),
};

const alertEvents = kind.anyOf({
	budget: ['Budget', 'A budget is 80% spent, or has turned a call away'],
	circuit_open: ['Circuit Open', 'A row began to be skipped'],
	degraded: ['Degraded', 'There was no answer at all'],
	failover: ['Failover', 'A backup row answered'],
	needs_action: [
		'Needs Action',
		'A key, credit, model or price needs mending, although a backup answers',
	],
	recovered: ['Recovered', 'An outage is over, or a skipped row answers again'],
	stale: ['Stale', 'An earlier answer was served'],
});

export type AlertEvent = NonNullable<typeof alertEvents.input>[number];

const ALERT_OPTIONS = {
	alertOn: option(alertEvents, {
		label: 'Alert On',
		help: 'Which events raise an alert',
		default: ['stale', 'degraded', 'recovered', 'needs_action', 'budget'],
	}),
	alertWebhookUrl: option(kind.text(), {
		label: 'Alert Webhook URL',
		help: 'An address to which each alert is posted as JSON, such as the Webhook node of another workflow',
		placeholder: 'e.g. https://n8n.example.com/webhook/llm-alerts',
	}),
	alertWindowSeconds: option(kind.seconds(), {
		label: 'Alert Window (Seconds)',
		help: 'The time until the first reminder of an outage, and between other alerts of a kind',
		default: 300,
	}),
};

const REHEARSAL_OPTIONS = {
	rehearseEveryHours: option(kind.limit(kind.hours), {
		label: 'Rehearse Backups Every (Hours)',
		help: "How often a real request is also sent to each row that has not answered in that time, so that a broken backup raises an alert before an outage. This sends real prompts to the backups' vendors; 0 turns it off.",
		initial: 24,
	}),
};

export const CHAIN_OPTIONS = {
	...REQUEST_OPTIONS,
	...TUNING_OPTIONS,
	...RETRY_OPTIONS,
	...CIRCUIT_OPTIONS,
	...STORE_OPTIONS,
	...BUDGET_OPTIONS,
	...ALERT_OPTIONS,
	...REHEARSAL_OPTIONS,
	...IDENTITY_OPTIONS,
};
