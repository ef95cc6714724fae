// The records are what the release (commit f5785e2) itself put out. A fix that must change one
// rewrites it in its own commit: RECORD=1 npm test -- test/release/<file>.

const assert = require('node:assert/strict');
const { readFileSync, writeFileSync } = require('node:fs');
const { join } = require('node:path');

const recordPath = (name) => join(__dirname, 'records', name);

const readRecord = (name) => JSON.parse(readFileSync(recordPath(name), 'utf8'));

function assertAsReleased(name, actual) {
	const text = `${JSON.stringify(actual, null, '\t')}\n`;
	if (process.env.RECORD) writeFileSync(recordPath(name), text);
	assert.deepEqual(JSON.parse(text), readRecord(name));
}

/** An item without what differs from run to run, and without wording, which may improve. */
const stableItem = (item) => ({
	...item,
	request_id: typeof item.request_id,
	latency_ms: typeof item.latency_ms,
	cache_age_seconds: item.cache_age_seconds === null ? null : 'number',
	attempts: item.attempts.map((attempt) => ({
		...attempt,
		message: typeof attempt.message,
		latency_ms: typeof attempt.latency_ms,
	})),
	skipped: item.skipped.map((skip) => ({ ...skip, message: '', retry_at: typeof skip.retry_at })),
	alerts: item.alerts.map(({ event }) => event),
	warnings: item.warnings.length,
});

module.exports = { assertAsReleased, readRecord, recordPath, stableItem };
