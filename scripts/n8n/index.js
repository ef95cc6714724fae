// A real, throwaway n8n with this package installed in it.

const { randomBytes } = require('node:crypto');
const { mkdirSync, writeFileSync } = require('node:fs');
const { join } = require('node:path');
const { freePort } = require('../system/ports');
const { run } = require('../system/processes');
const { scratchFolder } = require('../system/scratch');
const { installN8n } = require('../toolchain/n8n');
const { pack } = require('../toolchain/project');
const { N8nClient } = require('./client');
const { sandboxEnvironment } = require('./environment');
const { launch } = require('./launch');

const N8N_VERSION = '2.41.1';
/** A new n8n logs hundreds of these, which bury whatever went wrong. */
const MIGRATION_LINE = /^(Starting|Finished) migration .*\n/gm;

async function installPackage(userFolder, source) {
	const cwd = join(userFolder, '.n8n', 'nodes');
	mkdirSync(cwd, { recursive: true });
	writeFileSync(join(cwd, 'package.json'), '{ "private": true }');
	// Without --omit=peer, a second n8n-workflow would arrive beside n8n's own.
	const flags = ['--omit=peer', '--prefer-offline', '--no-audit', '--no-fund'];
	// n8n's own installer runs no scripts, but a git clone has no dist until `prepare` builds it.
	flags.push(`--ignore-scripts=${!source.startsWith('git+')}`);
	await run('npm', ['install', source, ...flags], { cwd });
}

/** A port that was free a moment ago may be taken by now, so n8n's own word is what counts. */
async function launchOnFreePort(installation, port, environmentFor, triesLeft = 3) {
	const env = await environmentFor(port ?? (await freePort()));
	const isReady = (log) => log.includes('Editor is now accessible');
	try {
		return { env, server: await launch(installation, { command: ['start'], env, isReady }) };
	} catch (error) {
		if (triesLeft === 1 || !/port \d+ is already in use/.test(error.message)) throw error;
		return launchOnFreePort(installation, undefined, environmentFor, triesLeft - 1);
	}
}

/**
 * Resolves to an `N8nClient`, signed in as the owner, that also has `login`, `log()`, `restart()` and `stop()`.
 * `tarball` may be anything that `npm install` takes; by default it is the one that the test runner
 * packed, or else a new one. `port` is used if it is free.
 */
async function startN8n({
	version = N8N_VERSION,
	env: extraEnv,
	tarball,
	port: preferredPort,
} = {}) {
	const installation = await installN8n(version);
	const folder = scratchFolder('n8n');
	await installPackage(folder.path, tarball ?? process.env.TEST_TARBALL ?? (await pack()));

	const launched = await launchOnFreePort(installation, preferredPort, async (port) => ({
		...(await sandboxEnvironment({ version, userFolder: folder.path, port })),
		...extraEnv,
	}));

	const { env } = launched;
	let { server } = launched;

	const client = new N8nClient(`http://127.0.0.1:${env.N8N_PORT}`, installation.modules);
	const login = {
		email: 'owner@example.com',
		password: `Practice-1-${randomBytes(6).toString('hex')}`,
	};
	await client.rest('POST', '/owner/setup', { ...login, firstName: 'Practice', lastName: 'Owner' });

	return Object.assign(client, {
		login,
		installation,
		env,
		pid: server.pid,
		exitCode: server.exitCode,
		log: () => server.output.replace(MIGRATION_LINE, ''),
		async restart() {
			await server.stop();
			({ server } = await launchOnFreePort(installation, env.N8N_PORT, () => env, 1));
		},
		async stop() {
			await server.stop();
			await folder.remove();
		},
	});
}

module.exports = { N8N_VERSION, startN8n };
