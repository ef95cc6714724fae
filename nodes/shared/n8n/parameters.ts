import type { FunctionsBase } from 'n8n-workflow';
import { asObject, asObjects, isObject, type JsonObject } from '../base/json';
import { Field, Group } from '../options/field';
import type { Edition, Surface, Version } from '../options/option';
import { SERVICE_FIELDS } from '../options/services';
import { readSettings, type Settings } from '../settings/settings';
import type { ItemContext } from './context';
import { readSubNodes } from './subNodes';

const SERVICES = Object.keys(SERVICE_FIELDS);
const SETTINGS = ['providers', 'validation', 'options', ...SERVICES];

export const parameter = (context: ItemContext, name: string, itemIndex: number): Field =>
	new Field(name, context.getNodeParameter(name, itemIndex, null));

const flatRow = ({ provider, model, options }: JsonObject): JsonObject => ({
	...asObject(options),
	provider,
	model: isObject(model) ? model.value : model,
});

/** `value` gives a parameter by its name. */
export function settingsOf(
	context: FunctionsBase,
	edition: Edition,
	value: (name: string) => unknown,
	itemIndex = 0,
): Settings {
	return readSettings({
		edition,
		rows: asObjects(asObject(value('providers')).values).map(flatRow),
		validation: value('validation'),
		options: new Group(asObject(value('options'))),
		services: new Group(Object.fromEntries(SERVICES.map((name) => [name, value(name)]))),
		defaultChainName: context.getWorkflow().id ?? 'unsaved workflow',
		subNodes: () => readSubNodes(context, itemIndex),
	});
}

export function readNodeSettings(
	context: ItemContext,
	surface: Surface,
	itemIndex: number,
): Settings {
	const edition = { surface, version: context.getNode().typeVersion as Version };
	return settingsOf(
		context,
		edition,
		(name) => parameter(context, name, itemIndex).value,
		itemIndex,
	);
}

const holdsExpression = (value: unknown): boolean =>
	typeof value === 'object' && value !== null
		? Object.values(value).some(holdsExpression)
		: typeof value === 'string' && value.startsWith('=');

export const settingsVary = (context: FunctionsBase): boolean =>
	SETTINGS.some((name) => holdsExpression(context.getNode().parameters[name]));

/** Reads the settings for any item; just once for a whole batch, unless an expression can vary them. */
export function settingsReader(context: ItemContext): (itemIndex: number) => Settings {
	const read = (itemIndex: number) => readNodeSettings(context, 'node', itemIndex);
	if (settingsVary(context)) return read;
	let settings: Settings | undefined;
	return (itemIndex) => {
		// Each item gets connected models of its own, which keep state during a call.
		if (!settings || settings.rows.some(({ subNode }) => subNode)) settings = read(itemIndex);
		return settings;
	};
}
