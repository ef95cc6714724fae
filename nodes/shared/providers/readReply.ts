import { randomUUID } from 'node:crypto';
import { asObject, asString, isDeeperThan } from '../base/json';
import { clip } from '../base/text';
import type { Failure } from '../engine/failures';
import type { FinalEvent, Reply } from '../engine/model';
import { scrubAnswer } from '../outbound/secrets';
import type { Content, ApiFormat } from './apiFormat';
import type { ProviderConfig } from './config';
import { withoutControlTokens } from './controlTokens';
import { diagnose, unreadable, type Diagnosis, type Received } from './errors/diagnose';
import { withoutReasoning } from './reasoning';

const DEEPEST_ARGUMENTS = 256;

interface Sent {
	format: ApiFormat;
	config: ProviderConfig;
	origin: string;
	toolsOffered: boolean;
}

/** A final event whose failure is not yet scrubbed. */
export type Reading = FinalEvent & { failure?: Diagnosis };

function toReply({ text, toolCalls, native }: Content, origin: string, keys: string[]): Reply {
	const scrubbed = <T>(value: T): T => JSON.parse(scrubAnswer(JSON.stringify(value), keys)) as T;
	return {
		text: scrubAnswer(withoutControlTokens(withoutReasoning(text)), keys),
		toolCalls: toolCalls.map(({ vendorId, name, input }) => ({
			type: 'toolCall',
			id: `call_${randomUUID().replaceAll('-', '')}`,
			vendorId: vendorId || undefined,
			name: scrubbed(name),
			input: input && !isDeeperThan(DEEPEST_ARGUMENTS, input) ? scrubbed(input) : undefined,
		})),
		...(toolCalls.length > 0 && { native: { origin, data: native } }),
	};
}

/** Gives a verdict on anything that a server may send. */
export function readReply(
	received: Received,
	{ format, config, origin, toolsOffered }: Sent,
): Reading {
	const { vendor, keys } = config;
	const body = asObject(received.json);
	const modelId = clip(scrubAnswer(asString(body.model ?? body.modelVersion), keys), 200);
	const content: Content | Failure =
		diagnose(received, vendor, Date.now()) ??
		format.read(body, toolsOffered) ??
		unreadable(received, vendor);
	const usage = { modelId, tokens: format.spent(body) };
	if ('reason' in content) return { type: 'error', failure: content, ...usage };
	return { type: 'finish', reply: toReply(content, origin, keys), ...usage };
}
