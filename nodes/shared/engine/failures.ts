interface Treatment {
	/** When the same row is asked again within one request. */
	again: 'laterRound' | 'repair' | 'never';
	/** What the failure says about the row, for its circuit. */
	health: 'down' | 'limited' | 'up' | 'unknown';
	/** In our own words, for alerts and reports, where a provider's words could quote a prompt. */
	meaning: string;
}

// prettier-ignore
export const FAILURES = {
	server_error:     { again: 'laterRound', health: 'down',    meaning: 'the provider is failing or overloaded' },
	network_error:    { again: 'laterRound', health: 'down',    meaning: 'the provider cannot be reached' },
	bad_response:     { again: 'laterRound', health: 'down',    meaning: 'the reply was unusable; check the base URL' },
	timeout:          { again: 'never',      health: 'down',    meaning: 'no whole reply came in time' },
	rate_limited:     { again: 'laterRound', health: 'limited', meaning: 'a rate limit was reached' },
	auth_failed:      { again: 'never',      health: 'down',    meaning: 'the key was refused; replace it' },
	billing:          { again: 'never',      health: 'down',    meaning: 'the account has no credit; top it up' },
	model_not_found:  { again: 'never',      health: 'down',    meaning: 'the model is unknown or retired; pick another' },
	empty:            { again: 'repair',     health: 'up',      meaning: 'the answer was empty' },
	too_short:        { again: 'repair',     health: 'up',      meaning: 'the answer was too short' },
	too_long:         { again: 'repair',     health: 'up',      meaning: 'the answer was too long' },
	keyword_mismatch: { again: 'repair',     health: 'up',      meaning: 'the answer broke a keyword rule' },
	invalid_json:     { again: 'repair',     health: 'up',      meaning: 'the answer was not valid JSON' },
	schema_mismatch:  { again: 'repair',     health: 'up',      meaning: 'the JSON did not have the required shape' },
	rejected:         { again: 'repair',     health: 'up',      meaning: 'the validate function rejected the answer' },
	refusal:          { again: 'never',      health: 'up',      meaning: 'the model or its filter refused' },
	truncated:        { again: 'never',      health: 'up',      meaning: 'the answer was cut off at the output limit' },
	context_too_long: { again: 'never',      health: 'unknown', meaning: 'the prompt is too long for the model' },
	bad_request:      { again: 'never',      health: 'unknown', meaning: 'the provider did not accept the request' },
	internal_error:   { again: 'never',      health: 'unknown', meaning: 'something unforeseen went wrong' },
	simulated:        { again: 'never',      health: 'unknown', meaning: 'failed on purpose, as a drill' },
} as const satisfies Record<string, Treatment>;

export type FailReason = keyof typeof FAILURES;

/** Something optional in our request that a provider did not take. */
export interface UnsupportedParam {
	param: string;
	warning: string;
	/** What to remember, should the resend prove that this was the cause. */
	unsupportedKey?: string;
}

export interface Failure {
	reason: FailReason;
	/** For the owner: the cause and what to do. */
	message: string;
	/** For the model, in a repair attempt. */
	correction?: string;
	/** The provider plainly worked, so this failure does not count, whatever its reason. */
	rowIsUp?: boolean;
	/** How long the provider asked to be left alone. */
	waitMs?: number;
	/** The call is worth sending again without this. */
	unsupported?: UnsupportedParam;
}
