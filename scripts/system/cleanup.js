// Whatever a script starts is undone, newest first, however the script ends.

const { constants } = require('node:os');

const PARENT_CHECK_INTERVAL_MS = 500;

const pending = new Set();
let isWatching = false;
let isExiting = false;

/**
 * Returns `undo`, made safe to call twice. `undoNow` is the synchronous last resort, for a process
 * that is already on its way out.
 */
function registerCleanup({ undo, undoNow }) {
	watchForExit();
	let undoing;
	const entry = {
		undoNow,
		undo: () => (undoing ??= Promise.resolve(undo()).finally(() => pending.delete(entry))),
	};
	pending.add(entry);
	return entry.undo;
}

async function cleanUp() {
	while (pending.size > 0) await [...pending].at(-1).undo().catch(console.error);
}

async function exitCleanly(code) {
	// Under npm, Ctrl-C arrives twice: from the terminal, and passed on.
	if (isExiting) return;
	isExiting = true;
	await cleanUp();
	process.exit(code);
}

function watchForExit() {
	if (isWatching) return;
	isWatching = true;

	process.on('exit', () => [...pending].reverse().forEach((entry) => entry.undoNow()));
	for (const signal of ['SIGINT', 'SIGTERM', 'SIGHUP']) {
		process.on(signal, () => exitCleanly(128 + constants.signals[signal]));
	}
	// npm runs a script through a shell, which may die of a signal without passing it on.
	if (process.env.npm_lifecycle_event) {
		const parent = process.ppid;
		setInterval(() => process.ppid !== parent && exitCleanly(1), PARENT_CHECK_INTERVAL_MS).unref();
	}
}

/** Runs a command-line script. `main` may resolve to an exit code. */
function runScript(main) {
	main().then(exitCleanly, (error) => {
		// Stopping a script makes its current step fail, which is no news.
		if (!isExiting) console.error(`\n${error.message}`);
		return exitCleanly(1);
	});
}

module.exports = { cleanUp, registerCleanup, runScript };
