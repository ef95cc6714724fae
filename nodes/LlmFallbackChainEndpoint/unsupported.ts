import { isDeepStrictEqual } from 'node:util';
import type { Group } from '../shared/options/field';

/** OpenAI's parameters that not every row could honour, each with the value that asks for nothing. */
const NEUTRAL = {
	n: 1,
	top_p: 1,
	frequency_penalty: 0,
	presence_penalty: 0,
	logit_bias: {},
	logprobs: false,
	top_logprobs: 0,
	modalities: ['text'],
};

/** These are for OpenAI's own records and routing, and have no bearing on an answer. */
const BOOKKEEPING = [
	'user',
	'metadata',
	'store',
	'service_tier',
	'safety_identifier',
	'prompt_cache_key',
	'prompt_cache_retention',
];

/** Refuses whatever else a request asks for. Call it once all that we honour has been read. */
export function refuseUnsupported(request: Group): void {
	for (const [name, neutral] of Object.entries(NEUTRAL)) {
		const field = request.fieldInAnyCase(name);
		if (field.isBlank || isDeepStrictEqual(field.json(), neutral)) continue;
		field.fail(
			`is not supported by this endpoint. Leave it out, or send ${JSON.stringify(neutral)}`,
		);
	}
	for (const name of BOOKKEEPING) request.fieldInAnyCase(name);
	request.unknownFields()[0]?.fail('is not supported by this endpoint. Leave it out');
}
