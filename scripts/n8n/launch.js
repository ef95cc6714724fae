const { join } = require('node:path');
const { Subprocess } = require('../system/processes');

/** Starts `n8n <command>`, and resolves to its process once `isReady` says so. */
async function launch({ node, PATH, modules }, { command, env, isReady }) {
	const server = new Subprocess(node, [join(modules, 'n8n', 'bin', 'n8n'), ...command], {
		name: `n8n ${command[0]}`,
		cwd: env.N8N_USER_FOLDER,
		env: { PATH, ...env },
	});
	await server.waitUntilReady(() => isReady(server.output));
	return server;
}

module.exports = { launch };
