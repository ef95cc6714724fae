import { ExpressionError, ExpressionExtensionError, type IExecuteFunctions } from 'n8n-workflow';
import { nodeOf } from '../../shared/n8n/context';
import { parameter, settingsReader, settingsVary } from '../../shared/n8n/parameters';
import { Field, InputError } from '../../shared/options/field';
import type { Settings } from '../../shared/settings/settings';
import { WEBHOOK_BODY } from '../fields';

/** The node's parameters as they come out for one item. */
export interface ItemParameters {
	settings: Settings;
	/** The Prompt field or the Request field, whichever is in use. */
	question: Field;
}

/** The Request field's default needs no expression engine, which would copy the whole body in and out. */
function questionOf(context: IExecuteFunctions, index: number): Field {
	const { inputMode, request } = nodeOf(context).parameters;
	if (inputMode !== 'request') return parameter(context, 'prompt', index);
	if (request !== WEBHOOK_BODY) return parameter(context, 'request', index);
	return new Field('request', context.getInputData()[index]?.json.body);
}

/**
 * Reads an item's parameters. An error that other items do not have comes from this item's data,
 * through an expression, and is returned. One that every item has is the owner's, and is thrown.
 */
export function itemParameters(
	context: IExecuteFunctions,
): (index: number) => ItemParameters | Error {
	const readSettings = settingsReader(context);
	let suitsAnyItem: boolean | undefined;

	function tryReading(index: number): ItemParameters | Error {
		try {
			return { settings: readSettings(index), question: questionOf(context, index) };
		} catch (error) {
			if (error instanceof ExpressionError) return error;
			if (error instanceof InputError && settingsVary(context)) return error;
			// eslint-disable-next-line @n8n/community-nodes/require-node-api-error -- the caller wraps it
			throw error;
		}
	}

	return (index) => {
		const read = tryReading(index);
		// The second is a function such as toDateTime() that could not read the item's value.
		if (!(read instanceof Error) || read instanceof ExpressionExtensionError) return read;
		suitsAnyItem ??= context
			.getInputData()
			.some((_, other) => !(tryReading(other) instanceof Error));
		if (suitsAnyItem) return read;
		throw read;
	};
}
