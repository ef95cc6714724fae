const { once } = require('node:events');
const { connect, createServer } = require('node:net');

/** Stands before a Postgres, counts the transactions sent to it, and can go silent as a dead network does. */
async function startProxy({ host, port }) {
	const sockets = new Set();
	const proxy = { transactions: 0, connections: 0, silent: false, losesAnswers: false };
	const server = createServer((client) => {
		proxy.connections++;
		const upstream = connect(port, host);
		for (const [from, to] of [
			[client, upstream],
			[upstream, client],
		]) {
			sockets.add(from);
			from.on('error', () => {}).on('close', () => to.destroy());
			const isLost = () => proxy.silent || (proxy.losesAnswers && to === client);
			from.on('data', (bytes) => isLost() || to.write(bytes));
		}
		client.on('data', (bytes) => (proxy.transactions += bytes.includes('BEGIN')));
	});
	await once(server.listen(0, '127.0.0.1'), 'listening');
	return Object.assign(proxy, {
		port: server.address().port,
		close() {
			server.close();
			sockets.forEach((socket) => socket.destroy());
		},
	});
}

module.exports = { startProxy };
