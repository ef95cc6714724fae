import { NodeConnectionTypes, type INodeTypeDescription } from 'n8n-workflow';
import { LIMITS } from '../../options/limits';
import { CONNECTED } from '../../settings/connectedRows';

/** The expression for the input of each connected row, as `inputsOf` gives it. */
const USED = `($parameter.providers.values || [])
	.filter((row) => row.provider.startsWith("${CONNECTED}"))
	.map((row, place) => Number(row.provider.slice(${CONNECTED.length})) || place + 1)`;

const NUMBERS = JSON.stringify(Array.from({ length: LIMITS.rows }, (_, index) => index + 1));

/**
 * The label is a bare number, since the canvas runs longer ones together. No input is required, as
 * n8n would refuse to run with one of them empty.
 */
const INPUT = `{
	type: "${NodeConnectionTypes.AiLanguageModel}",
	displayName: number + (used.includes(number) ? "" : " (off)"),
	maxConnections: 1
}`;

/**
 * The node's `own` inputs, and model inputs up to the highest that a row uses. n8n ties a wire to
 * an input's position, so a lower input stays when its row is deleted.
 */
export function inputsWithModels(own: 'main'[]): INodeTypeDescription['inputs'] {
	const numbers = `${NUMBERS}.filter((number) => used.some((one) => one >= number))`;
	const models = `[${USED}].flatMap((used) => ${numbers}.map((number) => (${INPUT})))`;
	return `={{ ${JSON.stringify(own)}.concat(${models}) }}`;
}
