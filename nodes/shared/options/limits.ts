export const LIMITS = {
	rows: 20,
	promptMegabytes: 8,
	attachmentMegabytes: 32,
	/** In a JSON request. Each part of a message's content, and each tool call, counts as one more. */
	messages: 20_000,
	/** In a reply's tool calls, and a request's `tools` or `messages`, which are copied several times. */
	values: 250_000,
	tools: 1000,
	argumentLevels: 200,
	schemaKilobytes: 256,
	schemaLevels: 64,
	listEntries: 1000,
	entryLength: 1000,
	nameLength: 200,
	waits: 20,
	/** Postgres truncates a longer name in silence. */
	schemaNameBytes: 63,
	/** A week: well within what a timer can hold. */
	seconds: 604_800,
};
