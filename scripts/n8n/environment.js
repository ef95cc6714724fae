const { freePort } = require('../system/ports');

/** Nothing else is inherited: a person's own DB_ or N8N_ settings must never reach a sandbox. */
const INHERITED = ['HOME', 'LANG', 'TZ', 'NODE_EXTRA_CA_CERTS'];
const PROXY_SETTING = /^(https?|all|no)_proxy$/i;

/** On loopback, and silent towards n8n's own servers. */
const QUIET = {
	N8N_LISTEN_ADDRESS: '127.0.0.1',
	N8N_HOST: '127.0.0.1',
	N8N_SECURE_COOKIE: 'false',
	N8N_DIAGNOSTICS_ENABLED: 'false',
	N8N_VERSION_NOTIFICATIONS_ENABLED: 'false',
	N8N_TEMPLATES_ENABLED: 'false',
	N8N_PERSONALIZATION_ENABLED: 'false',
	N8N_VERIFIED_PACKAGES_ENABLED: 'false',
	N8N_LICENSE_AUTO_RENEW_ENABLED: 'false',
	N8N_DYNAMIC_BANNERS_ENABLED: 'false',
};

/** n8n 1.x refuses to start when told to disable a module that it does not have. */
const QUIET_SINCE_2X = {
	N8N_DISABLED_MODULES: 'mcp-registry,instance-ai,agents,chat-hub,workflow-builder,quick-connect',
};

/** A proxy is kept for real providers, but the practice ones are on this machine. */
function inheritedEnvironment() {
	const isKept = ([name]) => INHERITED.includes(name) || PROXY_SETTING.test(name);
	const inherited = Object.fromEntries(Object.entries(process.env).filter(isKept));
	const direct = [inherited.no_proxy ?? inherited.NO_PROXY, '127.0.0.1'].filter(Boolean).join(',');
	return { ...inherited, no_proxy: direct, NO_PROXY: direct };
}

async function sandboxEnvironment({ version, userFolder, port }) {
	return {
		...inheritedEnvironment(),
		...QUIET,
		...(!version.startsWith('1.') && QUIET_SINCE_2X),
		TMPDIR: userFolder,
		N8N_USER_FOLDER: userFolder,
		N8N_PORT: port,
		N8N_RUNNERS_BROKER_PORT: await freePort(),
	};
}

module.exports = { sandboxEnvironment };
