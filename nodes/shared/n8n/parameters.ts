import { asObject, asObjects, isObject, type JsonObject } from '../base/json';
import { DEFAULTS } from '../settings/defaults';
import { Field, Group } from '../options/field';
import { readSettings, type Settings } from '../settings/settings';
import type { Context } from './context';

const SETTINGS = ['providers', 'validation', 'options', 'store', 'slackAlerts', 'slackChannel'];

export interface NodeSettings extends Settings {
	store: 'memory' | 'postgres';
	slackAlerts: boolean;
	binaryProperties: string[];
	concurrency: number;
}

export const parameter = (context: Context, name: string, itemIndex: number): Field =>
	new Field(name, context.getNodeParameter(name, itemIndex, null));

const flatRow = ({ provider, model, options }: JsonObject): JsonObject => ({
	...asObject(options),
	provider,
	model: isObject(model) ? model.value : model,
});

export function readNodeSettings(context: Context, itemIndex: number): NodeSettings {
	const field = (name: string) => parameter(context, name, itemIndex);
	const options = new Group(asObject(field('options').value));
	return {
		...readSettings({
			rows: asObjects(asObject(field('providers').value).values).map(flatRow),
			validation: field('validation').value,
			options,
			slackChannel: field('slackChannel').value,
			defaultChainName: context.getWorkflow().id ?? 'unsaved workflow',
		}),
		store: field('store').oneOf(['memory', 'postgres']) ?? DEFAULTS.store,
		slackAlerts: field('slackAlerts').boolean() ?? DEFAULTS.slackAlerts,
		binaryProperties: options.field('binaryProperties').words() ?? [],
		concurrency:
			options.field('concurrency').number({ min: 1, whole: true }) ?? DEFAULTS.concurrency,
	};
}

const holdsExpression = (value: unknown): boolean =>
	typeof value === 'object' && value !== null
		? Object.values(value).some(holdsExpression)
		: typeof value === 'string' && value.startsWith('=');

/** Reads the settings for any item; just once for a whole batch, unless an expression can vary them. */
export function settingsReader(context: Context): (itemIndex: number) => NodeSettings {
	const { parameters } = context.getNode();
	if (SETTINGS.some((name) => holdsExpression(parameters[name]))) {
		return (itemIndex) => readNodeSettings(context, itemIndex);
	}
	let settings: NodeSettings | undefined;
	return (itemIndex) => (settings ??= readNodeSettings(context, itemIndex));
}
