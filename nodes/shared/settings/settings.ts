import type { JsonObject } from '../base/json';
import type { Policy } from '../engine/policy';
import { ALERT_EVENTS, type AlertEvent } from '../engine/result';
import type { Rules } from '../engine/validation/rules';
import { DEFAULTS } from './defaults';
import { readBackoff, THRESHOLD, TIMEOUT_SECONDS, WAIT_SECONDS, WINDOW_HOURS } from './durations';
import { Field, Group } from '../options/field';
import { readPolicyJson, type SharedPolicy } from './policyJson';
import { readRows, readTuning, type RowSettings } from './rows';
import { readRules, refuseImpossible } from './rules';

const HOUR_MS = 3_600_000;
/** Postgres cuts a longer name short without a word. */
const LONGEST_SCHEMA_BYTES = 63;
const DEFAULT_BACKOFF_MS = DEFAULTS.retryBackoffMs.split(',').map(Number);

/** The owner's settings as a node or a program wrote them. */
export interface Written {
	rows: JsonObject[];
	validation: unknown;
	options: Group;
	slackChannel?: unknown;
	defaultChainName: string;
}

export interface Settings {
	rows: RowSettings[];
	policy: Policy;
	rules: Rules;
	systemPrompt: string;
	preferredProvider?: string;
	alertOn: AlertEvent[];
	alertWindowMs: number;
	slackChannel: string;
	postgresSchema: string;
}

/** Not trimmed: two customers whose ids differ only in a space are still two. */
export function readCacheScope(options: Group): string | null {
	const scope = options.field('cacheScope');
	if (!options.has('cacheScope')) return '';
	return Number.isFinite(scope.value) ? String(scope.value) : (scope.text() ?? null);
}

function readPolicy(written: Written, shared: SharedPolicy, rowNames: string[]): Policy {
	const field = (key: string) => written.options.field(key);
	const number = (key: NumericOption, range: Parameters<Field['number']>[0]) =>
		field(key).number(range) ?? DEFAULTS[key];
	const own = {
		retryBackoffMs: readBackoff(field('retryBackoffMs')) ?? DEFAULT_BACKOFF_MS,
		failureThreshold: number('failureThreshold', THRESHOLD),
		cooldownSeconds: number('cooldownSeconds', WAIT_SECONDS),
		cacheWindowHours: number('cacheWindowHours', WINDOW_HOURS),
		degradedMessage: field('degradedMessage').text() ?? DEFAULTS.degradedMessage,
	};
	return {
		chainName: field('chainName').label() ?? written.defaultChainName,
		totalTimeoutMs: number('totalTimeoutSeconds', TIMEOUT_SECONDS) * 1000,
		retryBackoffMs: shared.retryBackoffMs ?? own.retryBackoffMs,
		repairAttempts: number('repairAttempts', { min: 0, max: 10, whole: true }),
		onRefusal: field('onRefusal').oneOf(['next', 'stop']) ?? DEFAULTS.onRefusal,
		failureThreshold: shared.failureThreshold ?? own.failureThreshold,
		cooldownMs: (shared.cooldownSeconds ?? own.cooldownSeconds) * 1000,
		rateLimitCooldownMs: number('rateLimitCooldownSeconds', WAIT_SECONDS) * 1000,
		staleWindowMs: (shared.cacheWindowHours ?? own.cacheWindowHours) * HOUR_MS,
		freshWindowMs: number('freshCacheSeconds', { min: 0, max: WINDOW_HOURS.max * 3600 }) * 1000,
		cacheScope: readCacheScope(written.options),
		degradedMessage: shared.degradedMessage ?? own.degradedMessage,
		simulated: field('simulateFailure').choices(rowNames) ?? [],
		logText: field('logText').boolean() ?? DEFAULTS.logText,
		retentionMs: number('retentionDays', { min: 0, max: 36_500 }) * 24 * HOUR_MS,
	};
}

type NumericOption = {
	[Key in keyof typeof DEFAULTS]: (typeof DEFAULTS)[Key] extends number ? Key : never;
}[keyof typeof DEFAULTS];

function readSchemaName(field: Field): string {
	const name = field.label() ?? DEFAULTS.postgresSchema;
	if (Buffer.byteLength(name) <= LONGEST_SCHEMA_BYTES && !name.includes('\0')) return name;
	return field.fail(`must be a Postgres name of at most ${LONGEST_SCHEMA_BYTES} bytes`);
}

/** Applies every default, once. Throws an InputError that names the field. */
export function readSettings(written: Written): Settings {
	const { options } = written;
	const shared = readPolicyJson(options.field('policyJson'));
	const tuning = readTuning(options, { timeoutMs: DEFAULTS.timeoutSeconds * 1000 });
	const inherited = { ...tuning, timeoutMs: shared.timeoutMs ?? tuning.timeoutMs };
	const { rows, names } = readRows(written.rows, inherited, shared);

	const validation = new Field('validation', written.validation).group();
	const rules = readRules(validation, shared);
	validation.refuseUnknown();
	refuseImpossible(rules, (key) => key);

	const slackChannel = new Field('slackChannel', written.slackChannel).label();
	const alertWindowSeconds = options.field('alertWindowSeconds').number(WAIT_SECONDS);
	return {
		rows,
		rules,
		policy: readPolicy(written, shared, names),
		systemPrompt: options.field('systemPrompt').text() ?? '',
		preferredProvider: options.field('preferredProvider').oneOf(rows.map((row) => row.name)),
		alertOn: options.field('alertOn').choices(ALERT_EVENTS) ?? DEFAULTS.alertOn,
		alertWindowMs: (alertWindowSeconds ?? DEFAULTS.alertWindowSeconds) * 1000,
		slackChannel: shared.slackChannel ?? slackChannel ?? DEFAULTS.slackChannel,
		postgresSchema: readSchemaName(options.field('postgresSchema')),
	};
}
