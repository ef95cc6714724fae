import type { Destination } from '../alerts/delivery';
import { postToSlack } from '../alerts/slack';
import type { Http } from '../outbound/http';
import { SLACK_CREDENTIAL, type Credentials } from './credentials';

export function slackDestination(
	credentials: Credentials,
	http: Http,
	channel: string,
): Destination {
	const load = () => credentials.loadService(SLACK_CREDENTIAL, 'Slack');
	return {
		kind: 'slack',
		label: `Slack (${channel})`,
		prepare: load,
		async send(post) {
			const loaded = await load();
			return 'problem' in loaded ? loaded : postToSlack(http, loaded.credential, channel, post);
		},
	};
}
