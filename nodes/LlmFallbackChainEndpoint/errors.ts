/** Failures as a caller is told of them: never in a provider's words. */

import { statusOf } from '../shared/engine/breaker/circuit';
import { circuitsIn } from '../shared/engine/breaker/circuitCell';
import { isSpent } from '../shared/engine/budgets/caps';
import { PERIOD_WORDS } from '../shared/engine/budgets/periods';
import type { BudgetDenial } from '../shared/engine/budgets/denial';
import type { ChainResponse } from '../shared/engine/response';
import type { FailReason } from '../shared/chat/failures';
import type { Skip } from '../shared/engine/result';
import type { ApiError } from '../shared/protocols/server';
import type { Settings } from '../shared/settings/settings';

/** The vendors' clients obey this header, and would otherwise send a 429 or a 503 twice more. */
const NO_RETRY = { 'x-should-retry': 'false' };
/** Those clients sleep for as long as `retry-after` says, even for hours. A longer wait gets NO_RETRY. */
const LONGEST_SLEEP_SECONDS = 60;

export const WRONG_KEY: ApiError = {
	status: 401,
	code: 'invalid_api_key',
	message:
		'The key is missing or wrong. Send it in the header "Authorization: Bearer <key>" or "x-api-key".',
	headers: { 'www-authenticate': 'Bearer' },
};

export const TOO_LARGE: ApiError = {
	status: 413,
	code: 'request_too_large',
	message: 'The body is larger than this server takes.',
};

export const NOT_SET_UP: ApiError = {
	status: 503,
	code: 'endpoint_misconfigured',
	message: 'This endpoint has a fault in its set-up. Its owner can see the cause in n8n.',
	headers: NO_RETRY,
};

export const STOPPING: ApiError = {
	status: 503,
	code: 'server_stopping',
	message: 'The server is stopping. Please send the request again.',
	headers: { 'retry-after': '10', 'x-should-retry': 'true', connection: 'close' },
};

export const LOOP: ApiError = {
	status: 508,
	code: 'loop_detected',
	message:
		"One of this endpoint's rows leads back to the endpoint itself. Give that row a credential with the provider's own address and key.",
	headers: NO_RETRY,
};

export const tooManyAtOnce = (most: number): ApiError => ({
	status: 429,
	code: 'too_many_requests',
	message: `This key has ${most} requests open, which is the limit. Send the next when one has ended.`,
	headers: { 'retry-after': '1' },
});

/** Not a 404, which n8n's own nodes report as a missing model. */
export const notServed = (path: string): ApiError => ({
	status: 400,
	code: 'route_not_served',
	message: `This LLM Fallback Chain endpoint serves chat only, not /v1/${path}. For that, use a second credential with the provider's own address and key.`,
});

/** `message` opens with the parameter's name in quotes, as an InputError's does. */
export const badRequest = (message: string): ApiError => ({
	status: 400,
	code: 'invalid_request',
	message,
	param: /^"([^"]+)"/.exec(message)?.[1],
});

/** Causes that sending the same request again will not mend, the most telling first. */
const REQUEST_FAULTS: Array<[FailReason | Skip['reason'], code: string, message: string]> = [
	['refusal', 'content_filter', 'The request was refused by the model or its content filter.'],
	['truncated', 'output_limit_reached', 'The answer did not fit in the limit on output tokens.'],
	[
		'context_too_long',
		'context_length_exceeded',
		"The messages exceed the model's context length.",
	],
	['bad_request', 'request_not_accepted', 'No model accepted this request.'],
	['unsupported_file', 'request_not_accepted', 'No model can take this kind of file.'],
];

const faultOf = (cause: Setback['cause']) => REQUEST_FAULTS.find(([reason]) => reason === cause);

/** How the request left a row. */
interface Setback {
	cause?: FailReason | Skip['reason'];
	/** When the row is back, if it is out for a known time. */
	until?: number;
	/** Whether it is out for its failures, and not only for a rate limit. */
	isDown: boolean;
	/** Whether it was called in vain, and might answer the same request at any moment. */
	mayAnswer: boolean;
}

function setbackOf(row: string, { result, state }: ChainResponse): Setback {
	const isOwn = ({ provider }: { provider: string }) => provider === row;
	const [call, skip] = [result.attempts.findLast(isOwn), result.skipped.find(isOwn)];
	const circuits = circuitsIn(state.cells)
		.filter(isOwn)
		.map(({ circuit }) => statusOf(circuit, state.now));
	const [until] = [
		...(skip?.retry_at ? [Date.parse(skip.retry_at)] : []),
		...(call ? circuits.flatMap((circuit) => circuit.until ?? []) : []),
	].sort((a, b) => a - b);
	return {
		cause: skip?.reason ?? call?.fail_reason,
		until,
		isDown: !!until && circuits.some(({ type }) => type === 'open' || type === 'halfOpen'),
		mayAnswer: !!call && !until && !faultOf(call.fail_reason),
	};
}

/** When to send the request again. */
function retryHeaders(setbacks: Setback[], now: number): ApiError['headers'] {
	const times = setbacks.flatMap(({ until }) => until ?? []);
	if (times.length === 0 || setbacks.some(({ mayAnswer }) => mayAnswer)) return {};
	const seconds = Math.max(1, Math.ceil((Math.min(...times) - now) / 1000));
	return { 'retry-after': String(seconds), ...(seconds > LONGEST_SLEEP_SECONDS && NO_RETRY) };
}

/** It names no amount, which is the owner's business. */
function overBudget({ cap, isCrowded }: BudgetDenial, headers: ApiError['headers']): ApiError {
	const { adjective, end } = PERIOD_WORDS[cap.period];
	const budget = `${cap.of === 'scope' ? 'Your' : 'The'} ${adjective} budget`;
	if (isCrowded) {
		const message = `${budget} is taken up by requests that are still running. Please try again shortly.`;
		return { status: 429, code: 'rate_limit_exceeded', message, headers };
	}
	const state = isSpent(cap) ? 'is spent' : 'has too little left for this request';
	const message = `${budget} ${state}. It starts again ${cap.period === 'day' ? 'at' : 'on'} ${end}.`;
	return { status: 429, code: 'insufficient_quota', message, headers: { ...headers, ...NO_RETRY } };
}

/** The error for a request that got no answer. */
export function noAnswer(response: ChainResponse, { policy, rows }: Settings): ApiError {
	const setbacks = rows.map(({ name }) => setbackOf(name, response));
	const headers = retryHeaders(setbacks, response.state.now);
	if (response.outcome === 'over_budget' && response.budgetDenial)
		return overBudget(response.budgetDenial, headers);

	const causes = setbacks.flatMap(({ cause }) =>
		cause && cause !== 'not_configured' ? cause : [],
	);
	const fault = REQUEST_FAULTS.find(([reason]) => causes.some((cause) => cause === reason));
	if (fault && causes.every(faultOf)) return { status: 400, code: fault[1], message: fault[2] };

	const ofFitting = causes.filter((cause) => cause !== 'unsupported_file');
	const isWaiting = (cause: unknown) => cause === 'rate_limited' || cause === 'circuit_open';

	if (
		ofFitting.length > 0 &&
		ofFitting.every(isWaiting) &&
		!setbacks.some(({ isDown }) => isDown)
	) {
		const message = 'A rate limit was reached. Please try again shortly.';
		return { status: 429, code: 'rate_limit_exceeded', message, headers };
	}
	return { status: 503, code: 'service_unavailable', message: policy.degradedMessage, headers };
}

export const BROKEN_OFF: ApiError = {
	status: 503,
	code: 'answer_incomplete',
	message: 'The answer broke off, and no model could finish it.',
};
