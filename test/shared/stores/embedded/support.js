const { spawn } = require('node:child_process');
const { once } = require('node:events');
const { createInterface } = require('node:readline');
const { DatabaseSync } = require('node:sqlite');
const { beforeEach } = require('node:test');
const { createChain } = require('../../../..');
const { useRig } = require('../../../support/rig');
const { newPath } = require('../support');

/** Chains on one file, which is new for each test. Each call of a row costs a dollar. */
function useFile() {
	const rig = useRig();
	const file = {
		rig,
		options({ rows = ['openai'], ...options } = {}) {
			const providers = rows.map((provider) => {
				const { apiKey, baseUrl } = rig.practice[provider];
				return { provider, model: rig.model, apiKey, baseUrl, inputPrice: 0, outputPrice: 50_000 };
			});
			return { providers, sqlite: file.path, chainName: rig.chain, retryBackoffMs: [], ...options };
		},

		open(t, options) {
			const chain = createChain(file.options(options));
			t.after(() => chain.close());
			return chain;
		},

		/** As a process that starts, answers one request and ends. */
		async askOnce(prompt, options) {
			const chain = createChain(file.options(options));
			return chain.run({ prompt }).finally(() => chain.close());
		},

		/** Runs worker.js, through `shell` if given. `results` fills as it answers. */
		startWorker(t, { options, shell = '', ...job }) {
			const input = JSON.stringify({ options: file.options(options), ...job });
			const command = [process.execPath, require.resolve('./worker'), input];
			const child = spawn('sh', ['-c', `${shell}\nexec "$@"`, 'sh', ...command], {
				stdio: ['pipe', 'pipe', 'inherit'],
			});
			t.after(() => child.kill('SIGKILL'));
			const results = [];
			createInterface(child.stdout).on('line', (line) => results.push(JSON.parse(line)));
			return { child, results, ended: once(child, 'close').then(() => results) };
		},

		query(sql, path = file.path) {
			const database = new DatabaseSync(path);
			try {
				return database
					.prepare(sql)
					.all()
					.map((row) => ({ ...row }));
			} finally {
				database.close();
			}
		},

		value: (sql) => Object.values(file.query(sql)[0])[0],
		count: (table) => file.value(`SELECT count(*) FROM ${table}`),
	};
	beforeEach(() => (file.path = newPath()));
	return file;
}

module.exports = { useFile };
