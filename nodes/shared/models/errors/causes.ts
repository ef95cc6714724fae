import type { FailReason } from '../../chat/failures';

type Explanation = [reason: FailReason, advice: (vendor: string) => string];

/** Finer than `fail_reason`, because one reason can have several remedies. */
export const CAUSES = {
	badKey: ['auth_failed', (v) => `${v} refused the API key. Put a valid key in the credential.`],
	noAccess: [
		'auth_failed',
		(v) => `${v} denied access. Check that the key is active and may use this model.`,
	],
	accountBarred: [
		'auth_failed',
		(v) =>
			`${v} has put this account on hold, or does not accept its encryption key. Look in its console.`,
	],
	needsRegion: [
		'auth_failed',
		(v) =>
			`This ${v} account must name a region in each request. Set "inference_geo" in this row's Extra Body.`,
	],
	gatePage: [
		'auth_failed',
		() =>
			"A web page denied access, so a proxy, firewall or login stands before the API. Check the credential's Base URL, and whether that gate needs an Extra Header.",
	],
	region: [
		'auth_failed',
		(v) => `${v} does not serve this account from this location. Check its billing and regions.`,
	],
	noCredit: [
		'billing',
		(v) => `There is no credit on this ${v} account, or its spending limit is reached. Top it up.`,
	],
	noPlan: ['billing', (v) => `This ${v} account has no active plan. Choose one in its console.`],
	noModel: [
		'model_not_found',
		(v) => `${v} does not serve this model. Pick another, or check the credential's Base URL.`,
	],
	rateLimited: [
		'rate_limited',
		(v) =>
			`${v} is rate-limiting this key. If this is frequent, lower Concurrency or raise the plan.`,
	],
	down: ['server_error', (v) => `${v} is failing or overloaded. This usually passes.`],
	downPage: [
		'server_error',
		() =>
			"A proxy or gateway sent an error page: the server behind it is down or out of reach. If this lasts, check the credential's Base URL.",
	],
	// Only schemas are limited, so the row can go on with other requests.
	schemaLimited: ['bad_request', (v) => `${v} is limiting how many new JSON Schemas it takes.`],
	tooLong: [
		'context_too_long',
		() => 'The prompt is too long for this model. Shorten it, or use a model with more context.',
	],
	tooLarge: [
		'context_too_long',
		(v) => `The request is larger than ${v} takes from this account at once. Shorten it.`,
	],
	blocked: ['refusal', (v) => `The content filter of ${v} blocked the request. Rephrase it.`],
	wroteBadJson: ['invalid_json', () => 'The model wrote JSON that is not valid.'],
	limitUnaffordable: [
		'bad_request',
		(v) =>
			`The ${v} balance does not cover this output limit. Lower Maximum Number of Tokens or add credit.`,
	],
	needsResponsesApi: [
		'bad_request',
		() =>
			`This model takes such a request only through the Responses API. Set this row's API to Responses.`,
	],
	notAccepted: [
		'bad_request',
		(v) => `${v} did not accept the request. Check this row's model and options.`,
	],
	wrongAddress: [
		'bad_response',
		() =>
			"This address is not the provider's API. Compare the credential's Base URL with the provider's documentation.",
	],
	webPage: [
		'bad_response',
		() =>
			"This address returned a web page, not an API's reply. Compare the credential's Base URL with the provider's documentation.",
	],
	redirected: [
		'bad_response',
		() =>
			'This address redirects, and a key is never sent on. Put the final address in the Base URL: is it https?',
	],
	blank: ['bad_response', (v) => `${v} sent an empty body, as overloaded servers do.`],
	foreignBody: [
		'bad_response',
		() =>
			"The reply is cut off or is not this protocol's. Check the row's provider and the credential's Base URL.",
	],
} satisfies Record<string, Explanation>;

export type Cause = keyof typeof CAUSES;
