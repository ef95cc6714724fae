// n8n in queue mode: a main process that takes webhooks, Redis, and workers that run the workflows.

const { randomUUID } = require('node:crypto');
const { query } = require('../services/postgres');
const { startRedis } = require('../services/redis');
const { freePort } = require('../system/ports');
const { startN8n } = require('.');
const { launch } = require('./launch');

const JOBS_PER_WORKER = 30;

/**
 * Like `startN8n`, with n8n's own data in a new database on the `postgres` connection. Nothing runs
 * until `startWorker(name)` is called. A workflow reads its worker's name from `$env.WORKER_NAME`.
 */
async function startQueueMode({ postgres, env, ...options }) {
	const redis = await startRedis();
	const database = `n8n_${randomUUID().slice(0, 8)}`;
	await query(postgres, `CREATE DATABASE ${database}`);

	const n8n = await startN8n({
		...options,
		env: {
			EXECUTIONS_MODE: 'queue',
			QUEUE_BULL_REDIS_HOST: redis.connection.host,
			QUEUE_BULL_REDIS_PORT: redis.connection.port,
			DB_TYPE: 'postgresdb',
			DB_POSTGRESDB_HOST: postgres.host,
			DB_POSTGRESDB_PORT: postgres.port,
			DB_POSTGRESDB_USER: postgres.user,
			DB_POSTGRESDB_PASSWORD: postgres.password,
			DB_POSTGRESDB_DATABASE: database,
			N8N_ENCRYPTION_KEY: randomUUID(),
			N8N_BLOCK_ENV_ACCESS_IN_NODE: 'false',
			...env,
		},
	});
	const stopMain = n8n.stop;
	const workers = [];

	return Object.assign(n8n, {
		/** Resolves to the worker's process, which has `stop()`, `kill()` and `output`. */
		async startWorker(name) {
			const worker = await launch(n8n.installation, {
				command: ['worker', `--concurrency=${JOBS_PER_WORKER}`],
				env: { ...n8n.env, WORKER_NAME: name, N8N_RUNNERS_BROKER_PORT: await freePort() },
				isReady: (log) => log.includes('worker is now ready'),
			});
			workers.push(worker);
			return worker;
		},
		async stop() {
			await Promise.all(workers.map((worker) => worker.stop()));
			await stopMain();
			await redis.stop();
		},
	});
}

module.exports = { startQueueMode };
