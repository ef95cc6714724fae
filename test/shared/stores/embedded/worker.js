// A process that answers `count` requests on an embedded store, and prints each result.

const { readSync, writeSync } = require('node:fs');
const { createChain } = require('../../../..');

const NOBODY = 65534;
const { options, count, isUnprivileged, exitsOnInput } = JSON.parse(process.argv[2]);

async function work() {
	if (isUnprivileged && process.getuid() === 0) {
		// Root may write anywhere. The first request loads what the other user could not read.
		await createChain({ ...options, sqlite: undefined }).run({ prompt: 'Warm up.' });
		process.setuid(NOBODY);
	}
	const chain = createChain(options);
	for (let n = 0; n < count; n++) {
		const { request_id, status_code, warnings, alerts } = await chain.run({
			prompt: `Question ${n}`,
		});
		writeSync(1, `${JSON.stringify({ request_id, status_code, warnings, alerts })}\n`);
	}
	// No timer may fire from here on, so what is still written is written by the exit.
	if (exitsOnInput) readSync(0, Buffer.alloc(1));
	process.exit(0);
}

void work();
