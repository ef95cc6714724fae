import type { JsonObject } from '../base/json';
import type { Row } from '../chat/model';
import { Field } from '../options/field';

/** The `provider` of a row whose model is one of n8n's own, plugged into an input of the node. */
export const CONNECTED = 'connected' as const;

const NUMBERED_INPUTS = 8;

/**
 * As it is written, a connected row's provider names its input: `connected2` calls input 2, wherever
 * the row is moved. Plain `connected` goes by the row's place among the connected rows.
 */
export const NUMBERED_PROVIDERS = Array.from(
	{ length: NUMBERED_INPUTS },
	(_, index) => `${CONNECTED}${index + 1}` as const,
);
export const CONNECTED_PROVIDERS = [...NUMBERED_PROVIDERS, CONNECTED];

export const isConnected = (provider: string): provider is (typeof CONNECTED_PROVIDERS)[number] =>
	provider.startsWith(CONNECTED);

const namedInput = (provider: string) => Number(provider.slice(CONNECTED.length)) || undefined;

/** The number of each connected row's input. Refuses two rows on one input. */
export function inputsOf(connected: Array<{ provider: string; index: number }>): number[] {
	const inputs = connected.map(({ provider }, place) => namedInput(provider) ?? place + 1);
	for (const [place, { index }] of connected.entries()) {
		const input = inputs[place] ?? 0;
		if (inputs.indexOf(input) === place) continue;
		new Field(`providers[${index}].provider`, input).fail(
			`calls input ${input}, as an earlier row does. Choose a Connected Model with another number`,
		);
	}
	return inputs;
}

/** The n8n node on a connected row's input, as it is set for one item. */
export interface SubNode extends Pick<Row, 'model' | 'tuning' | 'callerContext'> {
	name: string;
	type: string;
	parameters: JsonObject;
	isDisabled: boolean;
	itemIndex: number;
}

/** What the editor calls a connected row, since it cannot see the row's node. */
export const connectedName = (provider: string, rowIndex: number): string =>
	`Model ${namedInput(provider) ?? rowIndex + 1}`;

/** Row options that shape a request, which a connected node builds by itself. */
const SET_IN_THE_NODE = ['extraBody', 'maxTokens', 'temperature', 'reasoningEffort'];

export const ignoredOptions = (row: JsonObject, index: number): string[] =>
	SET_IN_THE_NODE.filter((key) => ![undefined, '', '{}'].includes(row[key] as string)).map(
		(key) => `"providers[${index}].${key}" is ignored. Set it in the connected node.`,
	);
