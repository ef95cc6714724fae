/** How servers refuse a request's tools, or the earlier steps of a tool loop. */

import { ALWAYS, either, type Rule } from './refusalRule';

const TOOL_SCHEMA = either(
	/invalid.function.parameters|invalid (json )?schema for (function|tool)|input_?schema/,
	/function_?declarations|function\W(parameters|description)|tools\W{1,2}\d+\W{1,2}(parameters|description)/,
	/(tool|function)('s| call| parameters?)? (json )?schema|schema conversion failed|ref loops/,
);

const LACKS = /(must|has to) be (passed|sent) back|missing|required/.source;
const lacking = (field: RegExp) =>
	new RegExp(`(${field.source}).{0,60}(${LACKS})|(missing|requires).{0,20}(${field.source})`, 'i');

const NO_REASONING = lacking(/reasoning.content/);
const NO_SIGNATURE = lacking(/thought.?signature/);

/** In the order in which they are tried: the remedy that changes least comes first. */
export const TOOL_REFUSALS = {
	strictTools: {
		named: either(/\bstrict\b|\bvalidated\b/, TOOL_SCHEMA),
		isExplicit: true,
		thisValueOnly: ALWAYS,
		warning:
			'the model cannot enforce these strict tools, so the request was sent again with ordinary ones. The arguments are still checked.',
	},
	toolSchemas: {
		named: TOOL_SCHEMA,
		isExplicit: true,
		thisValueOnly: ALWAYS,
		warning:
			"the model refuses these tools' schemas, so the request was sent again with plainer ones, and the rest in their descriptions.",
	},
	noReasoning: {
		named: NO_REASONING,
		isExplicit: true,
		warning:
			'the model demands reasoning on earlier tool calls, so the request was sent again with a blank one.',
	},
	noSignature: {
		named: NO_SIGNATURE,
		isExplicit: true,
		warning:
			"the model demands a signature on earlier tool calls, so the request was sent again with Google's stand-in.",
	},
	toolMessages: {
		named: either(
			NO_REASONING,
			NO_SIGNATURE,
			/(thinking|reasoning).{0,60}must be (passed|sent) back/,
			/expected .?thinking.{0,60}but found|must start with a thinking block/,
			// Bedrock, for a conversation that has calls but offers no tools.
			/toolConfig field must be defined|without .?tools=.? param/,
		),
		isExplicit: true,
		thisValueOnly: ALWAYS,
		warning:
			'the model refuses the earlier tool calls, so the request was sent again with them in words.',
	},
	userAfterResults: {
		named: either(
			/role .?user.? after role .?tool/,
			/roles must alternate|tool result blocks cannot be provided in the same turn/,
		),
		isExplicit: true,
		warning:
			"the model refuses a user's message straight after a tool's result, so the request was sent again with a short answer between them.",
	},
	resultFiles: {
		named: /\W\.output\b|\d\.output\b|function_call_output|tool.result|tool call should be/i,
		warning:
			"the server takes only text as a tool's result, so the request was sent again with the files after it.",
	},
} satisfies Record<string, Rule>;
