import type { Message, Part } from '../chat/conversation';
import { FAILURES, type FailReason } from '../chat/failures';
import { callerName } from '../engine/callerName';
import { outcomeOf } from '../engine/outcome';
import { cacheLifeMs } from '../engine/policy';
import type { Skip } from '../engine/result';
import type { RequestRecord } from '../engine/store';
import { chargesOf } from './spend';

const LONGEST_PROMPT_BYTES = 64 * 1024;

/** A call asks the first choice, asks a row to mend its answer, or asks a backup. */
export type CallPurpose = 'first' | 'repair' | 'failover';

function purposeOf({ attempts, firstChoice }: RequestRecord, index: number): CallPurpose {
	const provider = attempts[index]?.attempt.provider ?? '';
	const before = attempts.findLast((one, at) => at < index && one.attempt.provider === provider);
	const reason = before?.attempt.fail_reason;
	if (reason && FAILURES[reason].retry === 'repair') return 'repair';
	return firstChoice.includes(provider) ? 'first' : 'failover';
}

export type Cause = FailReason | Skip['reason'];

/** Why the first choice did not answer at the first try, or else why a later row did not. */
function causeOf({ result: { attempts, skipped }, firstChoice }: RequestRecord): Cause | null {
	const failures = attempts.flatMap(({ provider, fail_reason: reason }) =>
		reason ? { provider, reason } : [],
	);
	const all = [...failures, ...skipped];
	return (all.find(({ provider }) => firstChoice.includes(provider)) ?? all[0])?.reason ?? null;
}

const callsOf = (record: RequestRecord) =>
	record.attempts.map(({ attempt, usage }, index) => ({
		...attempt,
		...usage,
		purpose: purposeOf(record, index),
		// A provider's message may quote the prompt, and ours the answer.
		message: (record.policy.logText && attempt.message) || null,
	}));

function describe(part: Part): string {
	if (part.type === 'text') return part.text;
	if (part.type === 'file') return `[${part.mediaType}]`;
	return part.type === 'imageUrl' ? '[image]' : `[${part.type} ${part.name}]`;
}

function promptText(messages: Message[]): string {
	const text = messages
		.map(
			({ role, parts }) =>
				(messages.length > 1 ? `${role}: ` : '') + parts.map(describe).join('\n'),
		)
		.join('\n\n')
		.slice(0, LONGEST_PROMPT_BYTES)
		.replaceAll('\0', '\uFFFD');
	if (Buffer.byteLength(text) <= LONGEST_PROMPT_BYTES) return text;
	// encodeInto stops before a character that would not fit.
	const { read } = new TextEncoder().encodeInto(text, Buffer.allocUnsafe(LONGEST_PROMPT_BYTES));
	return text.slice(0, read);
}

/** All that a database keeps of a request, as plain data. `at` is on the process's monotonic clock. */
export function toEntry(record: RequestRecord, at: number, keepsPrompts: boolean) {
	const {
		policy,
		origin = {},
		result,
		messages,
		source,
		byPrimary,
		cacheForMs,
		answeredBy,
	} = record;
	const { chainName, retentionMs, logText } = policy;
	const reusable = cacheForMs > 0;
	return {
		at,
		chain: chainName,
		answeredBy,
		cells: record.cells ?? [],
		keeping: {
			/** A request stays for as long as its answer may be served. Zero is for ever. */
			logMs: retentionMs && Math.max(retentionMs, cacheLifeMs(policy)),
			answerMs: cacheLifeMs(policy),
		},
		row: {
			request_uuid: result.request_id,
			prompt_hash: result.prompt_hash,
			prompt_text: logText && keepsPrompts ? promptText(messages) : '',
			final_provider: result.final_provider,
			final_output: !result.degraded && (logText || reusable) ? result.output : null,
			degraded: result.degraded,
			status: result.status,
			model: result.model,
			row_model: source,
			by_primary: byPrimary,
			cached: result.cached,
			drill: result.drill,
			latency_ms: result.latency_ms,
			reusable,
			scope: callerName(policy),
			node_id: origin.nodeId ?? '',
			workflow_id: origin.workflowId ?? null,
			workflow_name: origin.workflowName ?? null,
			execution_id: origin.executionId ?? null,
			outcome: outcomeOf(record),
			cause: causeOf(record),
			erase_after_ms: reusable && !logText ? cacheForMs : null,
			calls: callsOf(record),
			charges: chargesOf(record),
		},
	};
}

export type LogEntry = ReturnType<typeof toEntry>;

/** What reports need of a request. It holds no prompt, no answer and no message, which may quote either. */
export const figuresOf = ({ row }: LogEntry) => ({
	requestId: row.request_uuid,
	outcome: row.outcome,
	provider: row.final_provider,
	byPrimary: row.by_primary,
	drill: row.drill,
	latencyMs: row.latency_ms,
	scope: row.scope,
	cause: row.cause,
	workflowId: row.workflow_id,
	executionId: row.execution_id,
	calls: row.calls.map(({ message, ...call }) => call),
});

export type Figures = ReturnType<typeof figuresOf>;

/** Roughly how much memory an entry takes. */
export const bytesOf = ({ row }: LogEntry): number =>
	[row.prompt_text, row.final_output, ...row.calls.map(({ message }) => message)].reduce(
		(bytes, text) => bytes + 500 + 2 * (text?.length ?? 0),
		0,
	);
