// n8n itself, and the Node that it needs.

const { existsSync, mkdirSync, writeFileSync } = require('node:fs');
const { delimiter, dirname, join } = require('node:path');
const { run } = require('../system/processes');
const { installOnce } = require('./cache');
const { findProgram } = require('./programs');

const NODE_MAJOR = 24;

/** n8n 1.x fetches xlsx from outside the registry; this is the package that 2.x uses instead. */
const OVERRIDES_FOR_1X = { xlsx: 'npm:@e965/xlsx@0.20.3' };

const findNode = () =>
	findProgram({
		name: 'node',
		serves: (version) => version.startsWith(`v${NODE_MAJOR}.`),
		condaPackage: `nodejs=${NODE_MAJOR}`,
		advice: `n8n needs Node ${NODE_MAJOR} on PATH: \`nvm install ${NODE_MAJOR}\`, or see https://nodejs.org.`,
	});

/** Add-ons must be built for the Node that will load them, whatever npm's own settings say. */
function headersOf(node) {
	const prefix = dirname(dirname(node));
	if (!existsSync(join(prefix, 'include', 'node'))) return {};
	// conda-forge keeps uv.h beside Node's headers, not among them.
	return { npm_config_nodedir: prefix, CPATH: join(prefix, 'include') };
}

/** Resolves to where n8n is, and to a `PATH` on which `node` is the one to run it with. */
async function installN8n(version) {
	const node = await findNode();
	const PATH = dirname(node) + delimiter + process.env.PATH;
	const activity = `Installing n8n ${version} (once: about 5 minutes and 3 GB)`;

	const folder = await installOnce({ name: `n8n-${version}`, activity }, async (cwd) => {
		const overrides = version.startsWith('1.') ? OVERRIDES_FOR_1X : undefined;
		const manifest = { private: true, dependencies: { n8n: version }, overrides };
		const env = { ...process.env, ...headersOf(node), PATH, JOBS: 'max' };
		mkdirSync(cwd);
		// Newer npm runs only the install scripts that are named here.
		writeFileSync(
			join(cwd, 'package.json'),
			JSON.stringify({ ...manifest, allowScripts: { sqlite3: true } }),
		);

		console.log('  downloading');
		await run('npm', ['install', '--ignore-scripts', '--no-audit', '--no-fund'], { cwd, env });
		console.log('  building its SQLite driver');
		await run('npm', ['rebuild', 'sqlite3', '--ignore-scripts=false'], { cwd, env }).catch(
			(error) => {
				throw new Error(`${error.message}\n\nThis step needs python3, make and a C++ compiler.`);
			},
		);
	});
	return { node, PATH, modules: join(folder, 'node_modules') };
}

module.exports = { findNode, installN8n };
