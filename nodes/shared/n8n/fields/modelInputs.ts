import { NodeConnectionTypes, type INodeTypeDescription } from 'n8n-workflow';

import { CONNECTED } from '../../settings/connectedRows';

/** Not required: n8n would refuse to run at all with one of them empty. */
const MODEL_INPUT = `{ type: "${NodeConnectionTypes.AiLanguageModel}", displayName: "Model " + (index + 1), maxConnections: 1 }`;

/** The node's `own` inputs, and one for each connected row, which bears the row's number. */
export function inputsWithModels(own: 'main'[]): INodeTypeDescription['inputs'] {
	const models = `($parameter.providers.values || []).flatMap((row, index) => row.provider === "${CONNECTED}" ? [${MODEL_INPUT}] : [])`;
	return `={{ ${JSON.stringify(own)}.concat(${models}) }}`;
}
