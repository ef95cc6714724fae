import type { Alerting } from '../alerts/raise';
import type { Row } from '../chat/model';
import type { ChainResponse } from '../engine/response';
import type { Http } from '../outbound/http';
import { httpModel } from '../models/http/httpModel';
import { route, sharedBy } from '../router';
import { resolveRequest, rowFactory, type ChatInput } from '../request/chatInput';
import { CONNECTED } from '../settings/connectedRows';
import type { Settings } from '../settings/settings';
import type { Storage } from '../stores/storage';
import type { Context } from './context';
import { Credentials, SLACK_CREDENTIAL } from './credentials';
import { markExecution } from './customData';
import { n8nHttp } from './http';
import { originOf } from './origin';
import { onShutdown } from './shutdown';
import { slackDestination } from './slack';
import { storageFor } from './storage';
import { loadConnected } from './subNodes';

const NO_SLACK_CREDENTIAL =
	'Slack alerts are on, but no Slack credential is selected, so none is sent.';

type Question = ChatInput & Pick<Alerting, 'fateOf'>;

/** The router, bound to one execution of a node: its credentials, HTTP, store and Slack. */
export class NodeRouter {
	readonly http: Http;
	readonly rowFor = rowFactory(async (row) => {
		if (row.provider === CONNECTED)
			return loadConnected(this.context, row, { headers: this.rowHeaders });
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

	async ask(input: Question, settings: Settings, signal?: AbortSignal): Promise<ChainResponse> {
		const { context, credentials, http } = this;
		const lacksSlack = settings.slackAlerts && !credentials.isChosen(SLACK_CREDENTIAL);
		const hasSlack = settings.slackAlerts && !lacksSlack;
		const slack = hasSlack ? slackDestination(credentials, http, settings.slackChannel) : undefined;
		const alerting = { origin: originOf(context), http, slack, fateOf: input.fateOf };
		const storage = await this.storage(settings, signal);
		// n8n looks up the first row's credential while the store is read, and not after.
		const [first] = settings.rows;
		if (first && first.provider !== CONNECTED) credentials.preload(first.provider);
		if (settings.policy.rehearseEveryMs) onShutdown(sharedBy(storage).rehearser.stop);
		const response = await route(resolveRequest(input, settings, this.rowFor), {
			signal,
			alerting,
			storage,
			detach: (row) => this.detach(row, settings),
			warnings: [
				...settings.warnings,
				...(input.warnings ?? []),
				...(lacksSlack ? [NO_SLACK_CREDENTIAL] : []),
			],
		});
		markExecution(context, response.outcome);
		return response;
	}

	storage(settings: Settings, signal?: AbortSignal): Promise<Storage> {
		return storageFor(settings, this.credentials, signal);
	}

	/** A connected model reports each call to its execution, so a rehearsal gets one that does not. */
	private detach(row: Row, { rows }: Settings): Row {
		const own = rows.find(({ name }) => name === row.name);
		if (own?.provider !== CONNECTED) return row;
		const options = { headers: this.rowHeaders, isTraced: false };
		return rowFactory(() => loadConnected(this.context, own, options))(own);
	}
}
