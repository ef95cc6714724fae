import type { IExecuteFunctions } from 'n8n-workflow';
import { settingsReader, settingsVary } from '../shared/n8n/parameters';
import { InputError } from '../shared/options/field';
import type { Settings } from '../shared/settings/settings';

/**
 * Reads an item's settings. An error that other items do not have comes from this item's data,
 * through an expression, and is returned. One that every item has is the owner's, and is thrown.
 */
export function itemSettings(context: IExecuteFunctions): (index: number) => Settings | InputError {
	const read = settingsReader(context);
	let suitsAnyItem: boolean | undefined;

	function tryReading(index: number): Settings | InputError {
		try {
			return read(index);
		} catch (error) {
			if (error instanceof InputError) return error;
			// eslint-disable-next-line @n8n/community-nodes/require-node-api-error -- the caller wraps it
			throw error;
		}
	}

	return (index) => {
		const settings = tryReading(index);
		if (!(settings instanceof Error)) return settings;
		suitsAnyItem ??=
			settingsVary(context) &&
			context.getInputData().some((_, other) => !(tryReading(other) instanceof Error));
		if (suitsAnyItem) return settings;
		throw settings;
	};
}
