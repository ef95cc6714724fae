const { once } = require('node:events');
const { connect, createServer } = require('node:net');

const READY_FOR_QUERY = Buffer.from([0x5a, 0, 0, 0, 5]);

/** Stands before a Postgres, counts its round trips, and can go silent as a dead network does. */
async function startProxy({ host, port }) {
	const sockets = new Set();
	const proxy = { roundTrips: 0, connections: 0, silent: false, losesAnswers: false };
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
		upstream.on('data', (bytes) => (proxy.roundTrips += bytes.includes(READY_FOR_QUERY)));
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
