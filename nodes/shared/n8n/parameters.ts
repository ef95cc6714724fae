import { LRUCache } from 'lru-cache';
import type { FunctionsBase } from 'n8n-workflow';
import { asObject, asObjects, isObject, type JsonObject } from '../base/json';
import { Field, Group } from '../options/field';
import type { Surface } from '../options/option';
import { SERVICE_FIELDS } from '../options/services';
import { CONNECTED } from '../settings/connectedRows';
import { readSettings, type Settings } from '../settings/settings';
import { nodeOf, type ItemContext } from './context';
import { Credentials } from './credentials';
import { holdsExpression } from './expressions';
import { withLabels } from './labels';
import { readSubNodes } from './subNodes';

const SERVICES = Object.keys(SERVICE_FIELDS);
const SETTINGS = ['providers', 'validation', 'options', ...SERVICES];
/** These call no row. */
const STORE_OPERATIONS = ['status', 'report', 'reset'];

/** n8n is asked only where there is an expression, since it walks through a whole value to find one. */
export function parameter(context: ItemContext, name: string, itemIndex: number): Field {
	const typed = nodeOf(context).parameters[name];
	if (typed !== undefined && !holdsExpression(typed)) return new Field(name, typed);
	return new Field(name, context.getNodeParameter(name, itemIndex, null, { skipValidation: true }));
}

/** The `providers` parameter as flat rows, which is how a program writes them. */
export const writtenRows = (providers: unknown): JsonObject[] =>
	asObjects(asObject(providers).values).map(({ provider, listedModel, model, options }) => ({
		...asObject(options),
		provider,
		model: listedModel || (isObject(model) ? model.value : model),
	}));

/** Such a chain can never answer, which is the owner's mistake and no outage. */
function refuseKeyless({ rows }: Settings, credentials: Credentials): void {
	const problems = rows.map(({ provider }) =>
		provider === CONNECTED ? undefined : credentials.slotProblem(provider),
	);
	if (problems.includes(undefined)) return;
	new Field('providers', rows).fail(
		`has no row with a credential, so nothing can answer. ${problems[0]?.replace(/\.$/, '')}`,
	);
}

/** `value` gives a parameter by its name. */
export function settingsOf(
	context: FunctionsBase,
	surface: Surface,
	value: (name: string) => unknown,
	itemIndex = 0,
): Settings {
	const node = nodeOf(context);
	const credentials = new Credentials(context);
	const needsRows = !STORE_OPERATIONS.includes(node.parameters.operation as string);
	const settings = readSettings({
		surface,
		rows: writtenRows(value('providers')),
		needsRows,
		hasKey: (provider) => credentials.slotProblem(provider) === undefined,
		validation: value('validation'),
		options: new Group(asObject(value('options'))),
		services: new Group(Object.fromEntries(SERVICES.map((name) => [name, value(name)]))),
		defaultChainName: context.getWorkflow().id ?? 'unsaved workflow',
		subNodes: () => readSubNodes(context, itemIndex),
	});
	if (needsRows) refuseKeyless(settings, credentials);
	return { ...settings, warnings: settings.warnings.map((warning) => withLabels(warning, node)) };
}

export function readNodeSettings(
	context: ItemContext,
	surface: Surface,
	itemIndex: number,
): Settings {
	return settingsOf(
		context,
		surface,
		(name) => parameter(context, name, itemIndex).value,
		itemIndex,
	);
}

export function settingsVary(context: FunctionsBase): boolean {
	const { parameters } = nodeOf(context);
	return SETTINGS.some((name) => holdsExpression(parameters[name]));
}

/** Settings that no expression varies, by all that they were read from. */
const known = new LRUCache<string, Settings>({
	max: 200,
	maxSize: 4_000_000,
	sizeCalculation: (_, key) => key.length,
});

function sourceKey(context: ItemContext): string {
	const { type, typeVersion, parameters, credentials = {} } = nodeOf(context);
	const values = [...SETTINGS, 'operation', 'openAiKeys'].map((name) => parameters[name]);
	return JSON.stringify([
		context.getWorkflow().id,
		type,
		typeVersion,
		Object.keys(credentials),
		values,
	]);
}

/** Reads the settings for any item; just once for all executions, unless an expression can vary them. */
export function settingsReader(context: ItemContext): (itemIndex: number) => Settings {
	const read = (itemIndex: number) => readNodeSettings(context, 'node', itemIndex);
	if (settingsVary(context)) return read;
	const key = sourceKey(context);
	return (itemIndex) => {
		const settings = known.get(key) ?? read(itemIndex);
		// Each item gets connected models of its own, which keep state during a call.
		if (settings.rows.every(({ provider }) => provider !== CONNECTED)) known.set(key, settings);
		return settings;
	};
}
