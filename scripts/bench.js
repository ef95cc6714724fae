// `npm run bench`. After `--`, name the sections to run, or pass `--quick` for small counts.

const { arch, cpus, loadavg, totalmem, type } = require('node:os');
const { join } = require('node:path');
const { parseArgs } = require('node:util');
const { N8N_VERSION } = require('./n8n');
const { runScript } = require('./system/cleanup');
const { Subprocess, run } = require('./system/processes');
const { findNode } = require('./toolchain/n8n');
const { ROOT, pack } = require('./toolchain/project');

const SECTIONS = [
	'webhook',
	'endpoint',
	'faults',
	'bad-days',
	'quiet-days',
	'streams',
	'engine',
	'soak',
	'lookup',
	'embedded',
	'linearity',
	'stalls',
	'library',
];

function readArguments() {
	const { values, positionals } = parseArgs({
		options: { quick: { type: 'boolean' } },
		allowPositionals: true,
	});
	const unknown = positionals.find((name) => !SECTIONS.includes(name));
	if (unknown) throw new Error(`"${unknown}" is not one of ${SECTIONS.join(', ')}.`);
	return { sections: positionals.length > 0 ? positionals : SECTIONS, isQuick: values.quick };
}

async function describeMachine(node) {
	return [
		`${cpus().length} cores of ${cpus()[0].model.trim()}`,
		`${Math.round(totalmem() / 2 ** 30)} GB`,
		`${type()} ${arch()}`,
		`Node ${(await run(node, ['--version'])).trim()}`,
		`n8n ${N8N_VERSION}`,
		`load average ${loadavg()[0].toFixed(1)} at the start`,
	].join(', ');
}

runScript(async () => {
	const { sections, isQuick } = readArguments();
	// Every section runs on the Node that n8n runs on.
	const node = await findNode();
	const env = { ...process.env, TEST_TARBALL: await pack() };

	console.log(`\n# Benchmark\n\n${await describeMachine(node)}.`);
	console.log('Cases that are timed take turns, in a new order each round. Answers are checked.');
	if (isQuick) console.log('A quick run: its counts are too small to quote.');

	const startedAt = performance.now();
	const failed = [];
	for (const name of sections) {
		// A process each, so that none inherits another's heap or compiled code.
		const section = new Subprocess(
			node,
			[
				'--expose-gc',
				'--disable-warning=ExperimentalWarning',
				join(ROOT, 'test', 'bench', `${name}.js`),
				...(isQuick ? ['--quick'] : []),
			],
			{ env, stdio: ['ignore', 'inherit', 'inherit'] },
		);
		if ((await section.exitCode) !== 0) failed.push(name);
	}

	const verdict = failed.length > 0 ? `Missed or failed: ${failed.join(', ')}` : 'All targets hold';
	console.log(`\n${verdict}. It took ${Math.round((performance.now() - startedAt) / 1000)} s.`);
	return failed.length > 0 ? 1 : 0;
});
