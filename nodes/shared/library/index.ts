import { asObject } from '../engine/json';
import { openAccount } from '../providers/account';
import { route } from '../router';
import { Field, Group } from '../settings/fields';
import { Access, type AccountFor } from '../settings/access';
import { jobOf } from '../settings/job';
import { readRequest } from '../settings/request';
import { readCacheScope, readSettings, type Settings } from '../settings/settings';
import { MemoryStore } from '../stores/memory';
import { PostgresStore } from '../stores/postgres';
import { openPool } from '../stores/postgres/pool';
import { WithStandby } from '../stores/standby';
import { nodeHttp } from './nodeHttp';
import type { Chain, ChainOptions, RunOptions } from './types';

export type { Result } from '../engine/result';
export type { Chain, ChainOptions, ChainRequest, ProviderOptions, RunOptions } from './types';

function readOptions({ providers, validation, validate, postgres: _, ...rest }: ChainOptions) {
	if (!Array.isArray(providers)) new Field('providers', providers).fail('must be a list');
	if (validate && typeof validate !== 'function')
		new Field('validate', validate).fail('must be a function');

	const rows = providers.map((provider) => {
		const { apiKey, baseUrl, headerName, headerValue, ...row } = asObject(provider);
		return { row, credential: { apiKey, baseUrl, headerName, headerValue } };
	});
	const options = new Group(rest);
	const written = {
		rows: rows.map(({ row }) => row),
		validation,
		options,
		defaultChainName: 'default',
	};
	const settings = readSettings(written);
	options.refuseUnknown();

	const accountFor: AccountFor = async ({ provider, index }) =>
		openAccount(provider, asObject(rows[index]?.credential));
	return {
		settings: { ...settings, rules: { ...settings.rules, validate } },
		access: new Access(nodeHttp, accountFor),
	};
}

function scoped(settings: Settings, options: RunOptions): Settings {
	if (!('cacheScope' in options)) return settings;
	const cacheScope = readCacheScope(new Group({ cacheScope: options.cacheScope }));
	return { ...settings, policy: { ...settings.policy, cacheScope } };
}

/** The router of the n8n node, for any program. Throws if an option is wrong. */
export function createChain(options: ChainOptions): Chain {
	const { settings, access } = readOptions(options);
	const { postgres } = options;
	const pool = postgres
		? openPool(typeof postgres === 'string' ? { connectionString: postgres } : postgres)
		: undefined;
	const storage = pool
		? new WithStandby(new PostgresStore(pool, settings.postgresSchema))
		: new MemoryStore();
	const alerting = {
		events: settings.alertOn,
		windowMs: settings.alertWindowMs,
		origin: () => ({}),
	};

	return {
		async run(request, runOptions = {}) {
			const question = readRequest(request, settings);
			if ('status' in question) return question;
			const job = jobOf(question, scoped(settings, runOptions), access);
			const { warnings = [] } = question;
			return (await route(job, { storage, alerting, warnings, stop: runOptions.signal })).result;
		},
		async close() {
			if (!pool?.ending) await pool?.end();
		},
	};
}
