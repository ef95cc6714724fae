// `npm start`: the sample workflow in a real n8n, against practice providers.

const { parseArgs } = require('node:util');
const { showLoggedRows } = require('./demo/logged-rows');
const { runTour } = require('./demo/tour');
const { N8N_VERSION, startN8n } = require('./n8n');
const { createPracticeCredentials, publishEndpoint, publishSample } = require('./n8n/sample');
const { startPractice } = require('./practice');
const { startPostgres } = require('./services/postgres');
const { runScript } = require('./system/cleanup');
const { withProgress } = require('./system/progress');
const { installN8n } = require('./toolchain/n8n');
const { pack } = require('./toolchain/project');

const USUAL_N8N_PORT = 5678;
const USAGE = `Usage: npm start -- [--once] [--postgres]
  --once      exit after the tour, non-zero if a step went wrong
  --postgres  use a throwaway Postgres as the store, and show the logged rows`;

function readFlags() {
	const flag = { type: 'boolean' };
	try {
		return parseArgs({ options: { once: flag, postgres: flag, help: flag } }).values;
	} catch (error) {
		throw new Error(`${error.message}\n${USAGE}`);
	}
}

function invitation({ n8n, practice, sample, endpoint, postgres }) {
	const { user, password, host, port, database } = postgres ?? {};
	const postgresLine = `\n  Postgres  postgresql://${user}:${password}@${host}:${port}/${database}`;
	return `
n8n is up. Ctrl-C stops it, and discards it with all that you changed in it.

  Editor    ${sample.editorUrl}
  Login     ${n8n.login.email}
  Password  ${n8n.login.password}${postgres ? postgresLine : ''}

Ask:
  curl ${sample.webhookUrl} -H '${sample.key.name}: ${sample.key.value}' -H 'content-type: application/json' -d '{"prompt": "Hello"}'

Point any OpenAI client at the chain:
  export OPENAI_BASE_URL=${endpoint.baseUrl} OPENAI_API_KEY=${endpoint.keys.me}

Make a practice provider fail, and heal it:
  curl -X POST ${practice.url}/play/anthropic/500
  curl -X POST ${practice.url}/play/anthropic/ok

For real answers, open a "Practice" credential in the editor and enter a real key and base URL.`;
}

runScript(async () => {
	const flags = readFlags();
	if (flags.help) return console.log(USAGE);

	const tarball = await pack();
	const postgres = flags.postgres ? (await startPostgres()).connection : undefined;
	await installN8n(N8N_VERSION);
	const n8n = await withProgress(`Starting n8n ${N8N_VERSION} with the package installed`, () =>
		startN8n({ tarball, port: USUAL_N8N_PORT }),
	);

	const practice = await startPractice();
	const credentials = await createPracticeCredentials(n8n, practice, { postgres });
	const sample = await publishSample(n8n, credentials);
	console.log(`\nPublished the sample at ${sample.webhookUrl}`);
	console.log(
		'Its providers and its Slack are practice servers on this machine: nothing is spent.',
	);

	await runTour({ practice, sample, credentials });
	if (postgres) await showLoggedRows(postgres);
	if (flags.once) return console.log('\nEvery step went as it should.');

	const endpoint = await publishEndpoint(n8n, credentials);
	practice.slack.onMessage = ({ channel, text }) =>
		console.log(`\nPractice Slack, ${channel}:\n${text}`);
	console.log(invitation({ n8n, practice, sample, endpoint, postgres }));
	await n8n.exitCode;
	throw new Error(`n8n ended unexpectedly:\n${n8n.log().slice(-2000)}`);
});
