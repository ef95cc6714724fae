// Whatever a script starts is undone, newest first, however the script ends.

const { spawn } = require('node:child_process');
const { randomUUID } = require('node:crypto');
const { rm } = require('node:fs/promises');
const { constants } = require('node:os');

const PARENT_CHECK_INTERVAL_MS = 500;

const pending = new Map();
let reaper;
let isWatching = false;
let isExiting = false;

function tellReaper(message) {
	if (!reaper) {
		const options = { detached: true, stdio: ['pipe', 'ignore', 'ignore'] };
		reaper = spawn(process.execPath, [require.resolve('./reaper')], options);
		reaper.unref();
		// Without its reaper, a script still cleans up after itself.
		reaper.stdin.on('error', () => {}).unref();
	}
	reaper.stdin.write(`${JSON.stringify(message)}\n`);
}

/**
 * Returns `undo`, made safe to call twice. Should this process die first, the reaper removes the
 * `leftover`, which is `{ processGroup, signal }` or `{ path }`.
 */
function registerCleanup({ undo, leftover }) {
	watchForExit();
	const id = randomUUID();
	const forget = () => {
		pending.delete(id);
		tellReaper({ id });
	};
	let undoing;
	const undoOnce = () => (undoing ??= Promise.resolve().then(undo).finally(forget));
	pending.set(id, undoOnce);
	tellReaper({ id, leftover });
	return undoOnce;
}

/** For a file or folder. Returns the function that removes it. */
function removeAtExit(path) {
	const undo = () => rm(path, { recursive: true, force: true, maxRetries: 5 });
	return registerCleanup({ undo, leftover: { path } });
}

async function cleanUp() {
	while (pending.size > 0) {
		const undo = [...pending.values()].at(-1);
		await undo().catch(console.error);
	}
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
	watchForExit();
	main().then(exitCleanly, (error) => {
		// Stopping a script makes its current step fail, which is no news.
		if (!isExiting) console.error(`\n${error.message}`);
		return exitCleanly(1);
	});
}

module.exports = { cleanUp, registerCleanup, removeAtExit, runScript };
