const { spawn } = require('node:child_process');
const { basename } = require('node:path');
const { registerCleanup } = require('./cleanup');
const { waitFor } = require('./wait');

const KEPT_OUTPUT_CHARS = 1_000_000;
const SHOWN_OUTPUT_LINES = 30;
const STOP_GRACE_MS = 5_000;
const READY_TIMEOUT_MS = 300_000;

/** A program in a process group of its own, so that stopping it also stops what it started. */
class Subprocess {
	#name;
	#child;
	#hasExited = false;
	/** The end of stdout and stderr. */
	output = '';

	/**
	 * Takes the options of `spawn`. After `stopSignal` the program has a few seconds before it is killed;
	 * `quitSignal` is sent instead when this process has died without stopping it.
	 */
	constructor(command, args, options = {}) {
		const { name, stopSignal = 'SIGTERM', quitSignal = 'SIGKILL', ...spawnOptions } = options;
		this.#name = name ?? [basename(command), ...args].join(' ');
		this.#child = spawn(command, args, {
			stdio: ['ignore', 'pipe', 'pipe'],
			detached: true,
			...spawnOptions,
		});
		this.pid = this.#child.pid;

		const keep = (text) => (this.output = (this.output + text).slice(-KEPT_OUTPUT_CHARS));
		this.#child.stdout?.setEncoding('utf8').on('data', keep);
		this.#child.stderr?.setEncoding('utf8').on('data', keep);
		this.#child.on('error', (error) => keep(error.message));
		this.#child.on('exit', () => (this.#hasExited = true));

		/** Resolves to the exit code, which is null after a signal. */
		this.exitCode = new Promise((resolve) => this.#child.on('close', resolve));
		this.stop = registerCleanup({
			undo: () => this.#stop(stopSignal),
			leftover: { processGroup: this.pid, signal: quitSignal },
		});
		// Once the group is gone its id may be reused, so it must not be signalled later.
		this.exitCode.then(this.stop);
	}

	/** Ends it without warning, as a crash would. */
	async kill() {
		if (!this.#hasExited) this.#signalGroup('SIGKILL');
		await this.stop();
	}

	async waitUntilReady(isReady) {
		try {
			const isOver = async () => this.#hasExited || !this.pid || (await isReady());
			await waitFor(this.#name, isOver, { timeoutMs: READY_TIMEOUT_MS });
		} catch (error) {
			await this.stop();
			throw this.failure(`did not get ready (${error.message})`);
		}
		if (this.#hasExited || !this.pid) throw this.failure('ended while starting');
	}

	failure(what) {
		const lastLines = this.output.trim().split('\n').slice(-SHOWN_OUTPUT_LINES);
		return new Error(`${this.#name} ${what}:\n${lastLines.join('\n')}`);
	}

	async #stop(signal) {
		if (!this.#signalGroup(signal)) return;
		const isGone = () => !this.#signalGroup(0);
		await waitFor(this.#name, isGone, { timeoutMs: STOP_GRACE_MS, intervalMs: 10 }).catch(() =>
			this.#signalGroup('SIGKILL'),
		);
	}

	/** False when nothing is left in the group. */
	#signalGroup(signal) {
		try {
			return process.kill(-this.pid, signal);
		} catch {
			return false;
		}
	}
}

/** Runs a program to its end and returns its output, which is also what a failure shows. */
async function run(command, args, options) {
	const subprocess = new Subprocess(command, args, options);
	if ((await subprocess.exitCode) !== 0) throw subprocess.failure('failed');
	return subprocess.output;
}

module.exports = { Subprocess, run };
