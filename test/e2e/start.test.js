// `npm start`, typed as a person types it.

const assert = require('node:assert/strict');
const { readdirSync } = require('node:fs');
const { createServer } = require('node:net');
const { after, test } = require('node:test');
const { cleanUp } = require('../../scripts/system/cleanup');
const { Subprocess, run } = require('../../scripts/system/processes');
const { scratchFolder } = require('../../scripts/system/scratch');
const { waitFor } = require('../../scripts/system/wait');
const { ROOT } = require('../../scripts/toolchain/project');

after(cleanUp);

/** Every descendant inherits this TMPDIR, which is how one is known even after its parent has died. */
function npmStart(...flags) {
	const { path: TMPDIR } = scratchFolder('start');
	const env = { ...process.env, TMPDIR };
	const command = new Subprocess('npm', ['start', '--', ...flags], { cwd: ROOT, env });
	return {
		command,
		scratchFolders: () => readdirSync(TMPDIR).filter((name) => name.startsWith('llm-chain-')),
		async processes() {
			const showEnvironment = process.platform === 'darwin' ? '-E' : 'e';
			const lines = (await run('ps', ['axww', showEnvironment])).split('\n');
			return lines.filter((line) => line.includes(TMPDIR)).map((line) => line.slice(0, 120));
		},
	};
}

async function assertNothingIsLeft({ processes, scratchFolders }) {
	await waitFor('its processes to end', async () => (await processes()).length === 0).catch(
		() => {},
	);
	assert.deepEqual(await processes(), []);
	assert.deepEqual(scratchFolders(), []);
}

test('with --once --postgres it shows every step and the logged rows, and exits 0', async () => {
	const started = npmStart('--once', '--postgres');
	const { command } = started;

	assert.equal(await command.exitCode, 0, command.output);

	for (const shown of [
		/anthropic 401 auth_failed → openai 200 ok/,
		/anthropic - timeout → openai 200 ok/,
		/200 stale/,
		/503 degraded/,
		/llm_attempts/,
	]) {
		assert.match(command.output, shown);
	}
	await assertNothingIsLeft(started);
});

test('with its port taken it stays up, its lines to paste work, and Ctrl-C ends all of it', async (t) => {
	// If this fails to listen, the port is taken already.
	const squatter = createServer()
		.on('error', () => {})
		.listen(5678, '127.0.0.1');
	t.after(() => squatter.close());
	const started = npmStart();
	const { command } = started;
	await command.waitUntilReady(() => command.output.includes('n8n is up'));
	assert.match((await started.processes()).join('\n'), /n8n/);

	const [curl] = /curl \S+\/webhook\/.*/.exec(command.output);
	assert.match(await run('sh', ['-c', curl]), /"final_provider":"anthropic"/);

	const [exports] = /export OPENAI_BASE_URL.*/.exec(command.output);
	const client = `new (require("openai"))().chat.completions.create({ model: "chain", messages: [{ role: "user", content: "Hi" }] })`;
	const program = `${client}.then(({ choices }) => console.log(choices[0].message.content))`;
	const answer = await run('sh', ['-c', `${exports}; node -e '${program}'`], { cwd: ROOT });
	assert.match(answer, /This is a practice answer from anthropic/);

	// A terminal sends Ctrl-C to the whole process group.
	process.kill(-command.pid, 'SIGINT');
	await command.exitCode;
	await assertNothingIsLeft(started);
});
