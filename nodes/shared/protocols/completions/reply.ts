import { asObject, asObjects, asString, isObject } from '../../base/json';
import type { Client } from '../protocol';
import { endingOf, unfinished } from '../finishReasons';
import { count, tokensOf } from '../usage';

export const readReply: Client['readReply'] = (body) => {
	const [choice = {}] = asObjects(body.choices);
	const message = asObject(choice.message);
	const chunks = asObjects(message.content);
	const isRefusal =
		asString(message.refusal).trim() !== '' || chunks.some(({ type }) => type === 'refusal');
	// Compatible servers invent reasons freely, so a reply with an unknown one is judged by its content.
	// A gateway may say "stop" and keep the upstream's reason beside it.
	const reasons = [choice.finish_reason, choice.native_finish_reason].map(asString);
	const ending = endingOf(reasons.filter(unfinished), isRefusal);
	if (!ending && !isObject(choice.message)) return undefined;

	const texts = chunks
		.filter((chunk) => chunk.type === 'text')
		.map((chunk) => asString(chunk.text));
	return {
		text: asString(message.content) || texts.join(''),
		toolCalls: asObjects(message.tool_calls).map((call) => ({
			vendorId: call.id,
			name: asObject(call.function).name,
			input: asObject(call.function).arguments,
		})),
		native: message,
		ending,
	};
};

export const readUsage: Client['readUsage'] = (body) => {
	const usage = asObject(body.usage);
	const prompt = count(usage.prompt_tokens);
	// Gateways to Claude keep Anthropic's names, and some also its way of counting the cache apart.
	const inCache = count(usage.cache_read_input_tokens) + count(usage.cache_creation_input_tokens);
	const input = inCache > prompt ? prompt + inCache : prompt;
	// xAI counts reasoning in the total only.
	const output = Math.max(count(usage.completion_tokens), count(usage.total_tokens) - input);
	const details = asObject(usage.prompt_tokens_details);
	// After OpenAI's name come DeepSeek's, Mistral's, Moonshot's and Anthropic's.
	const cacheRead = count(
		details.cached_tokens ||
			usage.prompt_cache_hit_tokens ||
			usage.num_cached_tokens ||
			usage.cached_tokens ||
			usage.cache_read_input_tokens,
	);
	const cacheWrite = count(details.cache_write_tokens || usage.cache_creation_input_tokens);
	const serviceTier = asString(body.service_tier);
	return tokensOf({ input, output, cacheRead, cacheWrite, serviceTier }, usage);
};
