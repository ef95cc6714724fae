import { randomUUID } from 'node:crypto';
import type { Failure } from '../engine/failures';
import { asObject, asString, isDeeperThan } from '../engine/json';
import type { Reply, Tokens } from '../engine/row';
import { clip } from '../engine/text';
import type { Account } from './account';
import { diagnose, unreadable, type Diagnosis, type Received } from './errors/diagnose';
import type { Content, Wire } from './protocol';
import { withoutReasoning } from './reasoning';
import { scrubAnswer } from '../outbound/secrets';

const DEEPEST_ARGUMENTS = 256;

interface Sent {
	wire: Wire;
	account: Account;
	origin: string;
	toolsOffered: boolean;
}

export type Reading = { tokens: Tokens; model: string } & (
	{ reply: Reply } | { failure: Diagnosis }
);

function toReply({ text, toolCalls, native }: Content, origin: string, secrets: string[]): Reply {
	const scrubbed = <T>(value: T): T => JSON.parse(scrubAnswer(JSON.stringify(value), secrets)) as T;
	return {
		text: scrubAnswer(withoutReasoning(text), secrets),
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
	{ wire, account, origin, toolsOffered }: Sent,
): Reading {
	const { vendor, secrets } = account;
	const body = asObject(received.json);
	const model = clip(scrubAnswer(asString(body.model ?? body.modelVersion), secrets), 200);
	const content: Content | Failure =
		diagnose(received, vendor, Date.now()) ??
		wire.read(body, toolsOffered) ??
		unreadable(received, vendor);
	return {
		model,
		tokens: wire.spent(body),
		...('reason' in content ? { failure: content } : { reply: toReply(content, origin, secrets) }),
	};
}
