// Stand-ins for the providers and for Slack, on one loopback server. They speak the real protocols
// and refuse what the real ones refuse, but no model is behind them.

const { createServer } = require('node:http');
const { anthropic } = require('./anthropic');
const { DAYS, badDay } = require('./days');
const { gemini } = require('./gemini');
const { mistral, mistralLike, openai } = require('./openai');
const { PracticeProvider } = require('./provider');
const { PracticeSlack } = require('./slack');
const { Traffic } = require('./traffic');
const { readRequest, send } = require('./wire');
const { listen } = require('../system/ports');

const VENDORS = {
	anthropic,
	openai,
	openai2: mistral,
	openai3: mistralLike,
	openai4: mistralLike,
	gemini,
};

/** The query holds the day's settings, as in `?share=0.5&seed=2`. */
function playDay(provider, name, day, query) {
	const settings = Object.fromEntries([...query].map(([key, value]) => [key, Number(value)]));
	try {
		provider.play(badDay(day, settings));
	} catch (error) {
		return { status: 400, body: `${error.message}\n` };
	}
	return { status: 200, body: `Practice ${name} now plays the day "${day}".\n` };
}

/** `POST /play/<service>/<fault or day>` lets a person break and heal a service from a shell. */
function playFromShell(services, { method, path, query }) {
	const [, , name, fault] = path.split('/');
	if (method !== 'POST' || !Object.hasOwn(services, name)) {
		const names = Object.keys(services).join(', ');
		return { status: 404, body: `Use POST /play/<service>/<fault>. Services: ${names}\n` };
	}
	const service = services[name];
	const days = Object.hasOwn(VENDORS, name) ? Object.keys(DAYS) : [];
	if (days.includes(fault)) return playDay(service, name, fault, query);
	if (!service.faults.includes(fault)) {
		const dayLine = days.length > 0 ? `Days: ${days.join(', ')}\n` : '';
		return { status: 400, body: `Faults of ${name}: ${service.faults.join(', ')}\n${dayLine}` };
	}
	service.play(fault);
	return { status: 200, body: `Practice ${name} now plays "${fault}".\n` };
}

async function startPractice({ port } = {}) {
	const server = createServer();
	const url = await listen(server, port);

	const traffic = new Traffic();
	const services = { slack: new PracticeSlack(url) };
	for (const [name, vendor] of Object.entries(VENDORS)) {
		services[name] = new PracticeProvider({ name, vendor, url, traffic });
	}

	async function route(request, response) {
		const name = request.path.split('/')[1];
		if (name === 'play') return send(response, playFromShell(services, request));
		if (Object.hasOwn(services, name)) return services[name].handle(request, response);
		return send(response, { status: 404, body: 'No practice service lives at this path.\n' });
	}

	server.on('request', async (incoming, response) => {
		try {
			await route(await readRequest(incoming), response);
		} catch (error) {
			if (response.headersSent) return response.destroy(error);
			send(response, { status: 500, body: `The practice server itself failed: ${error.stack}` });
		}
	});

	return {
		url,
		...services,
		get maxInFlight() {
			return traffic.maxInFlight;
		},
		reset() {
			traffic.reset();
			Object.values(services).forEach((service) => service.reset());
		},
		async close() {
			const closed = new Promise((resolve) => server.close(resolve));
			server.closeAllConnections();
			await closed;
		},
	};
}

module.exports = { PROVIDER_NAMES: Object.keys(VENDORS), startPractice };
