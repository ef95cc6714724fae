// A provider on loopback that answers at once, in Anthropic's protocol or OpenAI's.

const { request } = require('node:http');
const { join } = require('node:path');
const { Subprocess } = require('../../../scripts/system/processes');

const API_KEY = 'bench-key-0000';
const MODEL = 'instant';

/** Resolves to `account(reply)`. A reply is `{ fault }`, hard `{ json, place }`, or an answer's `{ shape, chars }`. */
async function startProvider() {
	const server = new Subprocess(process.execPath, [join(__dirname, 'serve.js')]);
	await server.waitUntilReady(() => server.output.endsWith('\n'));
	return (reply = {}) => {
		const segment = Buffer.from(JSON.stringify(reply)).toString('hex');
		return { apiKey: API_KEY, baseUrl: `http://127.0.0.1:${Number(server.output)}/${segment}/v1` };
	};
}

/** The least that a program must send, as the arguments of `fetch`. */
const bareRequest = ({ baseUrl, apiKey }, prompt) => [
	`${baseUrl}/chat/completions`,
	{
		method: 'POST',
		headers: { 'content-type': 'application/json', authorization: `Bearer ${apiKey}` },
		body: JSON.stringify({ model: MODEL, messages: [{ role: 'user', content: prompt }] }),
	},
];

/** The cheapest call that Node can make. Resolves to `{ status, body }`. */
function bareHttpCall(account, prompt) {
	const [url, { body, ...options }] = bareRequest(account, prompt);
	return new Promise((resolve, reject) => {
		const onResponse = (response) => {
			const chunks = [];
			response.on('data', (chunk) => chunks.push(chunk));
			response.on('end', () =>
				resolve({ status: response.statusCode, body: JSON.parse(Buffer.concat(chunks)) }),
			);
		};
		request(url, options, onResponse).on('error', reject).end(body);
	});
}

/** The cheapest streamed call: it sends `body` as it is, and resolves to the text of the events. */
function bareHttpStream(account, body) {
	const [url, { method, headers }] = bareRequest(account, '');
	return new Promise((resolve, reject) => {
		let text = '';
		let unfinished = '';
		const onData = (chunk) => {
			const events = (unfinished + chunk).split('\n\n');
			unfinished = events.pop();
			for (const event of events.filter((one) => one.startsWith('data: {'))) {
				text += JSON.parse(event.slice('data: '.length)).choices[0]?.delta.content ?? '';
			}
		};
		const onResponse = (response) =>
			response
				.setEncoding('utf8')
				.on('data', onData)
				.on('end', () => resolve(text));
		request(url, { method, headers }, onResponse)
			.on('error', reject)
			.end(JSON.stringify({ model: MODEL, stream: true, ...body }));
	});
}

module.exports = { MODEL, bareHttpCall, bareHttpStream, bareRequest, startProvider };
