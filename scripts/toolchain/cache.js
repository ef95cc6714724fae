// Large downloads live outside the checkout, where every clone shares them.

const {
	existsSync,
	mkdirSync,
	readlinkSync,
	rmSync,
	symlinkSync,
	writeFileSync,
} = require('node:fs');
const { homedir } = require('node:os');
const { join } = require('node:path');
const { name: PACKAGE_NAME } = require('../../package.json');
const { removeAtExit } = require('../system/cleanup');
const { withProgress } = require('../system/progress');
const { waitFor } = require('../system/wait');

const CACHE = join(process.env.XDG_CACHE_HOME || join(homedir(), '.cache'), PACKAGE_NAME);
/** For what root installs and another account runs, since root's home is closed to others. */
const SYSTEM_CACHE = join('/var/cache', PACKAGE_NAME);
const FINISHED_MARKER = '.install-finished';

function isHeld(lock) {
	try {
		return process.kill(Number(readlinkSync(lock)), 0);
	} catch {
		return false;
	}
}

/** The lock is a link to its holder's process id: made in one step, and void once the holder dies. */
function tryToLock(lock) {
	try {
		symlinkSync(String(process.pid), lock);
		return true;
	} catch (error) {
		if (error.code !== 'EEXIST') throw error;
		if (!isHeld(lock)) rmSync(lock, { force: true });
		return false;
	}
}

/** Runs `install(folder)` unless an earlier run finished it. A half-done folder is thrown away. */
async function installOnce({ name, activity, cache = CACHE }, install) {
	const folder = join(cache, name);
	const marker = join(folder, FINISHED_MARKER);
	if (existsSync(marker)) return folder;

	const lock = `${folder}.lock`;
	mkdirSync(cache, { recursive: true });
	if (isHeld(lock)) console.log(`Waiting for another install, which holds ${lock}...`);
	await waitFor(lock, () => tryToLock(lock), { timeoutMs: Infinity, intervalMs: 500 });
	const unlock = removeAtExit(lock);
	try {
		if (existsSync(marker)) return folder;
		await withProgress(`${activity} in ${folder}`, () => {
			rmSync(folder, { recursive: true, force: true });
			return install(folder);
		});
		writeFileSync(marker, '');
		return folder;
	} finally {
		await unlock();
	}
}

module.exports = { SYSTEM_CACHE, installOnce };
