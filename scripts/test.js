// `npm test` and `npm run test:e2e`. After `--`, name the files to run, or pass `--test-…=` flags.

const { readdirSync } = require('node:fs');
const { availableParallelism } = require('node:os');
const { join, sep } = require('node:path');
const { startPostgres } = require('./services/postgres');
const { runScript } = require('./system/cleanup');
const { Subprocess } = require('./system/processes');
const { findNode } = require('./toolchain/n8n');
const { ROOT, build, pack } = require('./toolchain/project');

function findTests({ isE2e }) {
	return readdirSync(join(ROOT, 'test'), { recursive: true })
		.filter((file) => file.endsWith('.test.js') && file.startsWith(`e2e${sep}`) === isE2e)
		.map((file) => join('test', file))
		.sort();
}

runScript(async () => {
	const args = process.argv.slice(2);
	const isE2e = args.includes('--e2e');
	const flags = args.filter((arg) => arg.startsWith('-') && arg !== '--e2e');
	const named = args.filter((arg) => !arg.startsWith('-'));

	const env = { ...process.env };
	if (isE2e) {
		env.TEST_TARBALL = await pack();
		// Each file runs a whole n8n or three.
		flags.push('--test-concurrency=1');
	} else {
		await build();
		// The default leaves a core idle, and these tests spend much of their time waiting.
		flags.push(`--test-concurrency=${availableParallelism()}`);
		// A small server's heap, in which the largest input that is allowed must still fit.
		flags.push('--max-old-space-size=512');
	}
	env.TEST_POSTGRES = JSON.stringify((await startPostgres()).connection);

	const files = named.length > 0 ? named : findTests({ isE2e });
	// On the Node that n8n runs on, whatever this one is.
	const runner = new Subprocess(
		await findNode(),
		['--test', '--test-reporter=spec', ...flags, ...files],
		{
			cwd: ROOT,
			env,
			stdio: ['ignore', 'inherit', 'inherit'],
		},
	);
	return (await runner.exitCode) ?? 1;
});
