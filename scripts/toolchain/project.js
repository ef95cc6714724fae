// This package itself: its dependencies, its build and its tarball.

const { existsSync, readdirSync } = require('node:fs');
const { join } = require('node:path');
const { dependencies, devDependencies } = require('../../package.json');
const { run } = require('../system/processes');
const { withProgress } = require('../system/progress');
const { scratchFolder } = require('../system/scratch');

const ROOT = join(__dirname, '..', '..');

const npm = (...args) => run('npm', args, { cwd: ROOT });

async function installDependencies() {
	// npm writes the hidden lockfile last, so an interrupted install lacks it.
	const expected = ['.package-lock.json', ...Object.keys({ ...dependencies, ...devDependencies })];
	if (expected.every((name) => existsSync(join(ROOT, 'node_modules', name)))) return;

	// n8n-core's native add-ons are not needed here, and do not compile on Node 20.
	await withProgress('Installing dependencies', () =>
		npm('ci', '--include=dev', '--ignore-scripts', '--no-audit', '--no-fund'),
	);
}

async function build() {
	await installDependencies();
	await withProgress('Building', () => npm('run', 'build'));
}

/** Resolves to the path of a fresh tarball. Packing builds, through the `prepare` script. */
async function pack() {
	await installDependencies();
	const { path } = scratchFolder('tarball');
	await withProgress('Building and packing', () =>
		npm('pack', '--ignore-scripts=false', '--pack-destination', path),
	);
	return join(path, readdirSync(path)[0]);
}

module.exports = { ROOT, build, pack };
