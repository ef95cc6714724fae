const { randomUUID } = require('node:crypto');
const { existsSync, readFileSync, readdirSync } = require('node:fs');
const { dirname, join } = require('node:path');
const { freePort } = require('../system/ports');
const { Subprocess, run } = require('../system/processes');
const { UNPRIVILEGED, scratchFolder } = require('../system/scratch');
const { findProgram } = require('../toolchain/programs');

const OLDEST_VERSION = 13;
/** Debian and Ubuntu keep the server's programs off PATH, in a folder for each version. */
const DEBIAN_FOLDER = '/usr/lib/postgresql';

const THROWAWAY_SETTINGS = {
	listen_addresses: '127.0.0.1',
	unix_socket_directories: '',
	max_connections: 200,
	fsync: 'off',
};

function findPostgres() {
	const versions = existsSync(DEBIAN_FOLDER) ? readdirSync(DEBIAN_FOLDER) : [];
	return findProgram({
		name: 'postgres',
		folders: versions.map((version) => join(DEBIAN_FOLDER, version, 'bin')),
		serves: (version) => Number(/\d+/.exec(version)) >= OLDEST_VERSION,
		owner: UNPRIVILEGED,
		condaPackage: 'postgresql',
		advice:
			`A PostgreSQL server, version ${OLDEST_VERSION} or later, is needed: ` +
			'`apt-get install postgresql` or `brew install postgresql`.',
	});
}

async function selfSignedTls(folder) {
	const key = join(folder.path, 'server.key');
	const certificate = join(folder.path, 'server.crt');
	const request = `req -x509 -newkey rsa:2048 -nodes -days 2 -subj /CN=localhost
		-addext subjectAltName=DNS:localhost,IP:127.0.0.1`.split(/\s+/);
	await run('openssl', [...request, '-keyout', key, '-out', certificate], UNPRIVILEGED);
	return { ssl: 'on', ssl_key_file: key, ssl_cert_file: certificate };
}

/** A throwaway server on loopback. `settings` are those of postgresql.conf. */
async function startPostgres({ tls = false, settings = {} } = {}) {
	const postgres = await findPostgres();
	const folder = scratchFolder('postgres', { owner: UNPRIVILEGED });
	const data = join(folder.path, 'data');
	const asOwner = { ...UNPRIVILEGED, cwd: folder.path, env: { ...process.env, LC_ALL: 'C' } };
	const connection = {
		host: '127.0.0.1',
		port: await freePort(),
		user: 'postgres',
		password: randomUUID(),
		database: 'postgres',
	};

	await run(
		join(dirname(postgres), 'initdb'),
		[
			`--pgdata=${data}`,
			`--username=${connection.user}`,
			`--pwfile=${folder.write('password', connection.password)}`,
			'--auth=scram-sha-256',
			'--encoding=UTF8',
			'--no-sync',
		],
		asOwner,
	);

	const tlsSettings = tls ? await selfSignedTls(folder) : {};
	const flags = Object.entries({
		...THROWAWAY_SETTINGS,
		port: connection.port,
		...tlsSettings,
		...settings,
	}).map(([name, value]) => `--${name}=${value}`);
	const pidFile = join(data, 'postmaster.pid');
	let server;

	async function launch() {
		server = new Subprocess(postgres, ['-D', data, ...flags], {
			...asOwner,
			name: 'Postgres',
			// Under SIGTERM it would wait for its clients, and under SIGKILL leak its shared memory.
			stopSignal: 'SIGINT',
			quitSignal: 'SIGQUIT',
		});
		await server.waitUntilReady(
			() => existsSync(pidFile) && /^ready/m.test(readFileSync(pidFile, 'utf8')),
		);
	}

	await launch();
	return {
		connection,
		/** Drops every connection, and runs `whileDown`. The port and the data stay. */
		async restart(whileDown = () => {}) {
			await server.stop();
			await whileDown();
			await launch();
		},
		async stop() {
			await server.stop();
			await folder.remove();
		},
	};
}

/** Runs one statement on a connection of its own, and resolves to the rows. */
async function query(connection, sql, values) {
	// Not at the top: this file is loaded before the dependencies are installed.
	const { Client } = require('pg');
	const client = new Client(connection);
	await client.connect();
	try {
		return (await client.query(sql, values)).rows;
	} finally {
		await client.end();
	}
}

module.exports = { query, startPostgres };
