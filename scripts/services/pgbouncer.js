const { freePort } = require('../system/ports');
const { Subprocess } = require('../system/processes');
const { UNPRIVILEGED, scratchFolder } = require('../system/scratch');
const { findProgram } = require('../toolchain/programs');

/** PgBouncer in transaction mode, in front of the Postgres at `connection`. */
async function startPgBouncer(connection) {
	const pgbouncer = await findProgram({
		name: 'pgbouncer',
		folders: ['/usr/sbin'],
		owner: UNPRIVILEGED,
		advice: 'PgBouncer is needed: `apt-get install pgbouncer` or `brew install pgbouncer`.',
	});
	const folder = scratchFolder('pgbouncer', { owner: UNPRIVILEGED });
	const port = await freePort();
	const configuration = [
		'[databases]',
		`* = host=${connection.host} port=${connection.port}`,
		'[pgbouncer]',
		'listen_addr = 127.0.0.1',
		`listen_port = ${port}`,
		'unix_socket_dir =',
		'pool_mode = transaction',
		'auth_type = scram-sha-256',
		`auth_file = ${folder.write('users.txt', `"${connection.user}" "${connection.password}"\n`)}`,
	];

	const file = folder.write('pgbouncer.ini', `${configuration.join('\n')}\n`);
	// Newer versions wait for their clients under SIGTERM.
	const server = new Subprocess(pgbouncer, [file], { ...UNPRIVILEGED, stopSignal: 'SIGKILL' });
	await server.waitUntilReady(() => server.output.includes('process up'));
	return {
		connection: { ...connection, host: '127.0.0.1', port },
		async stop() {
			await server.stop();
			await folder.remove();
		},
	};
}

module.exports = { startPgBouncer };
