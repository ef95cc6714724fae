import { asObject, type JsonObject } from '../base/json';
import { textStream } from '../base/textStream';
import type { Policy } from '../engine/policy';
import { Field, Group } from '../options/field';
import { scope } from '../options/kinds';
import { readProviderConfig, type ProviderConfig } from '../models/http/config';
import { httpModel } from '../models/http/httpModel';
import type { Provider } from '../models/http/slots';
import { isVendor } from '../protocols/openai/servers';
import { route, sharedBy } from '../router';
import { resolveRequest, rowFactory, type ChatInput } from '../request/chatInput';
import type { RowSettings } from '../settings/rows';
import { readSettings, type Settings } from '../settings/settings';
import { nodeHttp } from './nodeHttp';
import { withOptionKeys } from './optionKeys';
import { readWhenFree } from './readWhenFree';
import { openStorage, originOf } from './storage';
import type { AnyJson, Chain, ChainOptions, ChainStream, Result, RunOptions } from './types';

export type {
	Chain,
	ChainOptions,
	ChainRequest,
	ChainStream,
	ProviderOptions,
	Result,
	RunOptions,
} from './types';

function readConfig(row: RowSettings, credential: JsonObject = {}): ProviderConfig {
	const field = new Field(`providers[${row.index}]`, row);
	const fail = (problem: string) => field.fail(`("${row.name}") cannot be used. ${problem}`);
	const config = readProviderConfig(row.provider as Provider, credential);
	if ('problem' in config) return fail(config.problem.replace(/\.$/, ''));
	// A server of one's own may need no key. A vendor's may take it in a header or in the address.
	const lacksKey = isVendor(config.root) && config.secrets.length === 0;
	return lacksKey ? fail('It has no API key') : config;
}

function readOptions({
	providers,
	validation,
	validate,
	postgres: _,
	sqlite: _sqlite,
	version: _version,
	...rest
}: ChainOptions) {
	if (!Array.isArray(providers)) new Field('providers', providers).fail('must be a list');
	if (validate && typeof validate !== 'function')
		new Field('validate', validate).fail('must be a function');

	const written = providers.map(asObject);
	const options = new Group(rest);
	const settings = readSettings({
		surface: 'library',
		rows: written.map(({ apiKey, baseUrl, headerName, headerValue, ...row }) => row),
		validation,
		options,
		defaultChainName: 'default',
	});
	options.refuseUnknown();

	const rowFor = rowFactory((row) => httpModel(row, readConfig(row, written[row.index]), nodeHttp));
	// Now, so that a key which is missing from the environment stops the program at its start.
	for (const row of settings.rows) void rowFor(row).load();
	return { settings: { ...settings, rules: { ...settings.rules, validate } }, rowFor };
}

const SCOPE_KEY = /^cache[_ -]?scope$/i;

/** The settings for one run. A scope in the wrong place must not end with tenants sharing answers. */
function scoped(settings: Settings, options: RunOptions, body: unknown) {
	const scopeKeys = (source: unknown) =>
		Object.keys(asObject(source)).filter((key) => SCOPE_KEY.test(key));
	const withScope = (cacheScope: Policy['cacheScope'], ...warnings: string[]) => ({
		settings: { ...settings, policy: { ...settings.policy, cacheScope } },
		warnings,
	});
	const [key] = scopeKeys(options);
	if (key) return withScope(scope.read(new Field(key, asObject(options)[key], true)));
	if (scopeKeys(body).length === 0) return { settings, warnings: [] };
	return withScope(
		false,
		'A cache scope inside the request is not trusted. Pass it as run(request, { cacheScope }).',
	);
}

/** A program gets a result however its request ends, and never an error. */
const fateOf = ({ status }: Result): string => `the program got a ${status} result`;

/** Without it, a program that only loops over a stream would take half an answer for a whole one. */
class BrokenOffError extends Error {
	override name = 'BrokenOffError';

	constructor({ attempts }: Result) {
		super(
			`The answer broke off, and no row could finish it. ${attempts.at(-1)?.message ?? ''}`.trim(),
		);
	}
}

/** The router of the n8n node, for any program. Throws if an option is wrong. */
export function createChain<Parsed = AnyJson>(options: ChainOptions<Parsed>): Chain<Parsed>;
export function createChain(options: ChainOptions): Chain {
	const { settings, rowFor } = readOptions(options);
	const storage = openStorage(options, settings);
	const alerting = { origin: originOf(settings), http: nodeHttp, fateOf };

	async function answer(body: unknown, runOptions: RunOptions, onText?: ChatInput['onText']) {
		const { signal } = runOptions;
		const own = scoped(settings, runOptions, body);
		const input = await readWhenFree(body, settings);
		if ('status' in input) return input;
		const request = resolveRequest({ ...input, onText }, own.settings, rowFor);
		const warnings = [...settings.warnings, ...(input.warnings ?? []), ...own.warnings];
		return withOptionKeys((await route(request, { storage, alerting, warnings, signal })).result);
	}

	function stream(body: unknown, runOptions: RunOptions = {}): ChainStream {
		let hasText = false;
		const pieces = textStream(async (onText, left) => {
			const signal = runOptions.signal ? AbortSignal.any([runOptions.signal, left]) : left;
			const result = await answer(body, { ...runOptions, signal }, (text) => {
				hasText = true;
				onText(text);
			});
			// No row wrote it: it is a stored answer, the degraded message or an error.
			if (!hasText && result.output) onText(result.output);
			return result;
		});
		return {
			result: pieces.result,
			async *[Symbol.asyncIterator]() {
				yield* pieces;
				const result = await pieces.result;
				if (hasText && result.degraded) throw new BrokenOffError(result);
			},
		};
	}

	return {
		run: (body, runOptions = {}) => answer(body, runOptions),
		stream,
		async close() {
			await sharedBy(storage).rehearser.finished();
			await storage.close?.();
		},
	};
}
