// Runs beside a script and hears, line by line, what that script would leave behind. Its input ends
// when the script does, even by a crash or SIGKILL, and it then removes whatever is still listed.

const { rmSync } = require('node:fs');
const { createInterface } = require('node:readline');

const leftovers = new Map();

function remove({ processGroup, signal, path }) {
	try {
		if (processGroup) process.kill(-processGroup, signal);
		if (path) rmSync(path, { recursive: true, force: true, maxRetries: 5 });
	} catch {
		// It is gone already.
	}
}

createInterface({ input: process.stdin })
	.on('line', (line) => {
		const { id, leftover } = JSON.parse(line);
		if (leftover) leftovers.set(id, leftover);
		else leftovers.delete(id);
	})
	.on('close', () => {
		// Processes first: a folder cannot be removed while something still writes to it.
		const all = [...leftovers.values()];
		all.filter(({ processGroup }) => processGroup).forEach(remove);
		all.filter(({ path }) => path).forEach(remove);
	});
