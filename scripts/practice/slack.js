const { createHash } = require('node:crypto');
const { Playlist } = require('./playlist');
const { parseJson, send } = require('./wire');

const HTTP_FAULTS = {
	500: { status: 500, body: 'Internal Server Error' },
	429: { status: 429, headers: { 'retry-after': 30 }, body: { ok: false, error: 'ratelimited' } },
};

const CHANNEL_ID = /^[CDG][A-Z0-9]{8,}$/;
/** A `thread_ts` looks like a number, and would lose its last zeros as one. */
const TEXT_FIELDS = ['text', 'thread_ts'];

function channelId(channel) {
	if (CHANNEL_ID.test(channel)) return channel;
	const hash = createHash('sha256').update(String(channel).replace(/^#/, '')).digest('hex');
	return `C${hash.slice(0, 10).toUpperCase()}`;
}

/** Slack reports its own errors inside a 200. */
const failure = (error) => ({ status: 200, body: { ok: false, error } });

/** In a form, Slack's clients send every value but plain text as JSON. */
function readFields({ headers, text }) {
	if (headers['content-type']?.includes('json')) return parseJson(text) ?? {};
	const fields = [...new URLSearchParams(text)];
	return Object.fromEntries(
		fields.map(([key, value]) => [
			key,
			TEXT_FIELDS.includes(key) ? value : (parseJson(value) ?? value),
		]),
	);
}

class PracticeSlack {
	#playlist;
	#lastMicroseconds = 0;
	accessToken = 'practice-slack-token-0000';
	faults = ['ok', 'hang', ...Object.keys(HTTP_FAULTS), 'channel_not_found', 'invalid_auth'];
	/** The messages that were accepted, as they were sent. Each also has its `ts`, not enumerable. */
	messages = [];
	onMessage = () => {};

	constructor(url) {
		this.baseUrl = `${url}/slack/api/`;
		this.reset();
	}

	/** A step is 'ok', 'hang', '500', '429' or any Slack error code. No steps heals. */
	play(...steps) {
		this.#playlist = new Playlist(steps);
	}

	reset() {
		this.scopes = ['chat:write'];
		this.messages.length = 0;
		this.play();
	}

	handle(request, response) {
		const reply = this.#reply(request);
		if (reply) send(response, reply);
	}

	#reply(request) {
		const method = request.path.replace('/slack/api/', '');
		if (!['auth.test', 'chat.postMessage'].includes(method)) return failure('unknown_method');

		const { token: tokenField, ...fields } = readFields(request);
		const token = request.headers.authorization?.replace(/^Bearer /, '') ?? tokenField;
		if (token !== this.accessToken) return failure(token ? 'invalid_auth' : 'not_authed');

		const step = this.#playlist.next();
		if (step === 'hang') return undefined;
		// auth.test names no channel, so no channel's trouble can fail it.
		const isHealthy = step === 'ok' || (method === 'auth.test' && step.includes('channel'));
		if (!isHealthy) return HTTP_FAULTS[step] ?? failure(step);
		return method === 'auth.test'
			? this.#success({ team: 'Practice', user: 'practice-bot' })
			: this.#post(fields);
	}

	#post(message) {
		if (!this.scopes.includes('chat:write')) return failure('missing_scope');
		if (!message.channel) return failure('channel_not_found');
		if (!message.text && !message.blocks) return failure('no_text');
		const ts = this.#nextTs();
		this.messages.push(Object.defineProperty(message, 'ts', { value: ts, enumerable: false }));
		this.onMessage(message);
		return this.#success({ channel: channelId(message.channel), ts });
	}

	#nextTs() {
		this.#lastMicroseconds = Math.max(Date.now() * 1000, this.#lastMicroseconds + 1);
		return String(this.#lastMicroseconds).replace(/\d{6}$/, '.$&');
	}

	#success(fields) {
		const headers = { 'x-oauth-scopes': this.scopes.join(',') };
		return { status: 200, headers, body: { ok: true, ...fields } };
	}
}

module.exports = { PracticeSlack };
