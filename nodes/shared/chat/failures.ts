interface Treatment {
	/** When the same row is asked again within one request. */
	retry: 'later' | 'repair' | 'never';
	/** What the row's circuit records. A row that replied, however badly, is up: a `success`. */
	countsAs: 'failure' | 'rateLimited' | 'success' | 'ignored';
	/** In our own words, for alerts and reports, where a provider's words could quote a prompt. */
	meaning: string;
}

// prettier-ignore
export const FAILURES = {
	server_error:     { retry: 'later',  countsAs: 'failure',     meaning: 'the provider is failing or overloaded' },
	network_error:    { retry: 'later',  countsAs: 'failure',     meaning: 'the provider cannot be reached' },
	bad_response:     { retry: 'later',  countsAs: 'failure',     meaning: 'the reply was unusable; check the base URL' },
	timeout:          { retry: 'never',  countsAs: 'failure',     meaning: 'the reply did not come in time' },
	rate_limited:     { retry: 'later',  countsAs: 'rateLimited', meaning: 'a rate limit was reached' },
	auth_failed:      { retry: 'never',  countsAs: 'failure',     meaning: 'the key was refused; replace it' },
	billing:          { retry: 'never',  countsAs: 'failure',     meaning: 'the account has no credit; top it up' },
	model_not_found:  { retry: 'never',  countsAs: 'failure',     meaning: 'the model is unknown or retired; pick another' },
	empty:            { retry: 'repair', countsAs: 'success',     meaning: 'the answer was empty' },
	too_short:        { retry: 'repair', countsAs: 'success',     meaning: 'the answer was too short' },
	too_long:         { retry: 'repair', countsAs: 'success',     meaning: 'the answer was too long' },
	keyword_mismatch: { retry: 'repair', countsAs: 'success',     meaning: 'the answer broke a keyword rule' },
	invalid_json:     { retry: 'repair', countsAs: 'success',     meaning: 'the answer was not valid JSON' },
	schema_mismatch:  { retry: 'repair', countsAs: 'success',     meaning: 'the JSON did not have the required shape' },
	rejected:         { retry: 'repair', countsAs: 'success',     meaning: 'the validate function rejected the answer' },
	refusal:          { retry: 'never',  countsAs: 'success',     meaning: 'the model or its filter refused' },
	truncated:        { retry: 'never',  countsAs: 'success',     meaning: 'the answer was cut off at the output limit' },
	context_too_long: { retry: 'never',  countsAs: 'ignored',     meaning: 'the prompt is too long for the model' },
	bad_request:      { retry: 'never',  countsAs: 'ignored',     meaning: 'the provider did not accept the request' },
	not_configured:   { retry: 'never',  countsAs: 'ignored',     meaning: 'n8n does not allow calls to this address' },
	internal_error:   { retry: 'never',  countsAs: 'ignored',     meaning: 'something unforeseen went wrong' },
	stopped:          { retry: 'never',  countsAs: 'ignored',     meaning: 'the caller stopped the request' },
	simulated:        { retry: 'never',  countsAs: 'ignored',     meaning: 'failed on purpose, as a drill' },
} as const satisfies Record<string, Treatment>;

export type FailReason = keyof typeof FAILURES;

/** Whether a failure is about what was asked, such as a prompt that is too long, and not about the row. */
export const isRequestTrouble = (reason: FailReason): boolean =>
	FAILURES[reason].countsAs === 'success' ||
	reason === 'context_too_long' ||
	reason === 'bad_request';

/** Whether a failure, or a reason to skip a row, stays until someone mends it. */
export const needsAction = (cause: string): boolean =>
	['auth_failed', 'billing', 'model_not_found', 'not_configured'].includes(cause);

/** An optional parameter of our request that a provider refused. */
export interface UnsupportedParam {
	param: string;
	warning: string;
	/** The key to remember the refusal under, once a resend proves that it was the cause. */
	unsupportedKey?: string;
	/** For the output limit: the most that the provider takes. */
	ceiling?: number;
}

export interface Failure {
	reason: FailReason;
	/** For the owner: the cause and what to do. */
	message: string;
	/** For the model, in a repair attempt. */
	correction?: string;
	/** In place of the reason's own, where this one failure says otherwise. */
	countsAs?: Treatment['countsAs'];
	/** In place of the reason's own retry, where asking again would end the same way. */
	retry?: Treatment['retry'];
	/** A timeout by a learned limit, after which the row might still have answered. */
	isEarlyCut?: boolean;
	/** How long the provider asked to be left alone. */
	waitMs?: number;
	/** The call is worth sending again without this. */
	unsupported?: UnsupportedParam;
}
