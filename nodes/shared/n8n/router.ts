import type { Delivery, Post } from '../alerts/delivery';
import type { Alerting } from '../alerts/raise';
import { postToSlack } from '../alerts/slack';
import type { ChainResponse } from '../engine/chain';
import type { Http } from '../outbound/http';
import { httpModel } from '../models/http/httpModel';
import { route } from '../router';
import { resolveRequest, rowFactory, type ChatInput } from '../request/chatInput';
import { CONNECTED } from '../settings/connectedRows';
import type { Settings } from '../settings/settings';

import type { Storage } from '../stores/storage';
import type { Context } from './context';
import { Credentials, SLACK_CREDENTIAL } from './credentials';
import { n8nHttp } from './http';
import { originOf } from './origin';
import { storageFor } from './storage';
import { loadConnected } from './subNodes';

const NO_SLACK_CREDENTIAL =
	'Slack alerts are on, but no Slack credential is selected, so none is sent.';

/** The router, bound to one execution of a node: its credentials, HTTP, store and Slack. */
export class NodeRouter {
	readonly http: Http;
	readonly rowFor = rowFactory(async (row) => {
		if (row.provider === CONNECTED) return loadConnected(this.context, row, this.rowHeaders);
		const config = await this.credentials.config(row.provider);
		if ('problem' in config) return config;
		return httpModel(row, config, ({ headers, ...request }) =>
			this.http({ ...request, headers: { ...headers, ...this.rowHeaders } }),
		);
	});

	constructor(
		private readonly context: Context,
		readonly credentials = new Credentials(context),
		/** Added to each call of a row. */
		private readonly rowHeaders: Record<string, string> = {},
	) {
		this.http = n8nHttp(context.helpers);
	}

	/** An expression in a credential gives each item its own key, address, database and Slack. */
	forItem(itemIndex: number): NodeRouter {
		return new NodeRouter(this.context, this.credentials.forItem(itemIndex));
	}

	async ask(input: ChatInput, settings: Settings, signal?: AbortSignal): Promise<ChainResponse> {
		const lacksSlack = settings.slackAlerts && !this.credentials.isChosen(SLACK_CREDENTIAL);
		const alerting: Alerting = {
			origin: () => originOf(this.context),
			deliver: settings.slackAlerts
				? (post) => this.post(settings.slackChannel, post, signal)
				: undefined,
		};
		const storage = await this.storage(settings, signal);
		// The first row's credential is decrypted while Postgres is asked, and not after.
		const [first] = settings.rows;
		if (settings.store === 'postgres' && first && first.provider !== CONNECTED) {
			this.credentials.preload(first.provider);
		}
		return route(resolveRequest(input, settings, this.rowFor), {
			signal,
			alerting,
			storage,
			warnings: [
				...settings.warnings,
				...(input.warnings ?? []),
				...(lacksSlack ? [NO_SLACK_CREDENTIAL] : []),
			],
		});
	}

	storage(settings: Settings, signal?: AbortSignal): Promise<Storage> {
		return storageFor(settings, { context: this.context, credentials: this.credentials, signal });
	}

	private async post(channel: string, post: Post, signal?: AbortSignal): Promise<Delivery> {
		if (!this.credentials.isChosen(SLACK_CREDENTIAL)) return { problem: NO_SLACK_CREDENTIAL };
		const loaded = await this.credentials.loadService(SLACK_CREDENTIAL, 'Slack', signal);
		const delivery =
			'problem' in loaded ? loaded : await postToSlack(this.http, loaded.credential, channel, post);
		if ('thread' in delivery) return delivery;
		return { problem: `The alert was not posted to Slack (${channel}): ${delivery.problem}.` };
	}
}
