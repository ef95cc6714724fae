const { query } = require('../services/postgres');

const VIEWS = {
	llm_requests:
		'SELECT id, left(prompt_text, 30) AS prompt, final_provider, degraded FROM llm_requests ORDER BY id',
	llm_attempts:
		'SELECT request_id, provider, http_status, valid, fail_reason FROM llm_attempts ORDER BY id',
	llm_provider_health:
		'SELECT provider, consecutive_failures, circuit_open FROM llm_provider_health ORDER BY provider',
};

async function showLoggedRows(connection) {
	for (const [table, sql] of Object.entries(VIEWS)) {
		const rows = await query(connection, sql);
		if (rows.length === 0) throw new Error(`Nothing was logged in ${table}.`);
		console.log(`\nPostgres, ${table}:`);
		console.table(rows);
	}
}

module.exports = { showLoggedRows };
