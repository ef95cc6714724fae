import type { JsonObject } from '../base/json';
import type { Row } from '../chat/model';

/** The `provider` of a row whose model is one of n8n's own, plugged into an input of the node. */
export const CONNECTED = 'connected' as const;

/** The n8n node on a connected row's input, as it is set for one item. */
export interface SubNode extends Pick<Row, 'model' | 'tuning' | 'callerContext'> {
	name: string;
	type: string;
	parameters: JsonObject;
	isDisabled: boolean;
	itemIndex: number;
}

/** What the canvas calls a row's input. */
export const inputLabel = (rowIndex: number): string => `Model ${rowIndex + 1}`;

/** Row options that shape a request, which a connected node builds by itself. */
const SET_IN_THE_NODE = ['extraBody', 'maxTokens', 'temperature'];

export const ignoredOptions = (row: JsonObject, index: number): string[] =>
	SET_IN_THE_NODE.filter((key) => ![undefined, '', '{}'].includes(row[key] as string)).map(
		(key) => `"providers[${index}].${key}" is ignored. Set it in the connected node.`,
	);
