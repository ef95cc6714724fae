const { randomUUID } = require('node:crypto');
const { freePort } = require('../system/ports');
const { Subprocess } = require('../system/processes');
const { scratchFolder } = require('../system/scratch');
const { findProgram } = require('../toolchain/programs');
const { tinyModel } = require('./tinyModel');

/** llama.cpp's own server, with a model of random weights. Resolves to its `url` and `apiKey`. */
async function startLlamaServer({ contextTokens }) {
	const program = await findProgram({
		name: 'llama-server',
		condaPackage: 'llama.cpp=*=cpu*',
		advice: "llama.cpp's server is needed: `brew install llama.cpp`, or a release of it on PATH.",
	});
	const model = scratchFolder('llama').write('tiny.gguf', tinyModel());
	const [port, apiKey] = [await freePort(), randomUUID()];
	const flags = {
		model,
		port,
		host: '127.0.0.1',
		'api-key': apiKey,
		'ctx-size': contextTokens,
		parallel: 1,
		threads: 1,
		seed: 1,
		'top-k': 8,
		'top-p': 1,
		'min-p': 0,
		temp: 100,
	};
	const server = new Subprocess(
		program,
		Object.entries(flags).flatMap(([name, value]) => [`--${name}`, String(value)]),
	);

	const url = `http://127.0.0.1:${port}`;
	await server.waitUntilReady(() =>
		fetch(`${url}/health`).then(
			({ ok }) => ok,
			() => false,
		),
	);
	return { url, apiKey };
}

module.exports = { startLlamaServer };
