export const LIMITS = {
	rows: 20,
	promptMegabytes: 8,
	attachmentMegabytes: 32,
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
