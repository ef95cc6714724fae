const { freePort } = require('../system/ports');
const { Subprocess } = require('../system/processes');
const { findProgram } = require('../toolchain/programs');

/** A throwaway Redis on loopback that writes nothing to disk. */
async function startRedis() {
	const redis = await findProgram({
		name: 'redis-server',
		condaPackage: 'redis-server',
		advice: 'Redis is needed: `apt-get install redis-server` or `brew install redis`.',
	});
	const connection = { host: '127.0.0.1', port: await freePort() };
	const server = new Subprocess(redis, [
		'--bind',
		connection.host,
		'--port',
		String(connection.port),
		'--save',
		'',
	]);
	await server.waitUntilReady(() => server.output.includes('Ready to accept connections'));
	return { connection, stop: server.stop };
}

module.exports = { startRedis };
