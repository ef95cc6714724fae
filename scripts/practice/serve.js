// `npm run practice`: the practice providers alone, for a person's own n8n.

const { parseArgs } = require('node:util');
const { runScript } = require('../system/cleanup');
const { DAYS } = require('./days');
const { PROVIDER_NAMES, startPractice } = require('.');

const DEFAULT_PORT = '4141';

function describe(practice) {
	const line = (name, baseUrl, key) => `  ${name.padEnd(11)}${baseUrl.padEnd(36)}${key}`;
	return [
		'Practice providers: real protocols, made-up answers, no cost. Any model id is served.',
		'',
		line('', 'Base URL', 'Key'),
		...PROVIDER_NAMES.map((name) => line(name, practice[name].baseUrl, practice[name].apiKey)),
		line('slack', practice.slack.baseUrl, practice.slack.accessToken),
		'',
		`Make one fail:  curl -X POST ${practice.url}/play/anthropic/500`,
		`Heal it:        curl -X POST ${practice.url}/play/anthropic/ok`,
		`Faults:         ${practice.anthropic.faults.join(' ')}`,
		`Bad days:       ${Object.keys(DAYS).join(' ')}`,
		'',
		'Ctrl-C stops them.',
	].join('\n');
}

runScript(async () => {
	const { values } = parseArgs({ options: { port: { type: 'string', default: DEFAULT_PORT } } });
	const practice = await startPractice({ port: Number(values.port) }).catch((error) => {
		throw new Error(`${error.message}\nChoose a port with: npm run practice -- --port <number>`);
	});
	practice.slack.onMessage = ({ channel, text }) => console.log(`\nSlack ${channel}:\n${text}`);
	console.log(describe(practice));
	// Serves until it is stopped.
	await new Promise(() => {});
});
