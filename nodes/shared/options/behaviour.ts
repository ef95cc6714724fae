/** What a version changes besides the defaults of its options. The engine reads these, never a number. */
export interface Behaviour {
	/** What a row's timeout limits: the whole reply, or each silence within it. */
	timeoutOf: 'reply' | 'silence';
	/** Which rules open, probe and close a circuit. */
	circuits: 'consecutive' | 'adaptive';
	/** Whether calls are paced, and a request waits its turn for a rate limit. */
	pacing: boolean;
	/** Whether an outage is one incident, or an alert in each window. */
	incidents: boolean;
	/** Whether cost may come from the server or the built-in price list, and knows cached tokens. */
	listPrices: boolean;
	/** Whether identical requests in flight share one call while the fresh cache is on. */
	shareCalls: boolean;
	/** Whether a JSON request may hold tools and images, and the item has the keys added since 1. */
	richItems: boolean;
	/** Whether a setting that cannot do what it says is refused. If not, it gets a warning. */
	strictSettings: boolean;
	/** Whether text is sent to people as it is written. */
	liveText: boolean;
	/** Whether a row may be one of n8n's own chat models, plugged into the node. */
	connectedRows: boolean;
	/** Whether the log names a caller by its scope, or by a hash of that. */
	logsScope: boolean;
	/** Whether a reset that reaches no chain is an error, or a warning. */
	strictReset: boolean;
}

export const BEHAVIOUR: Record<1 | 2, Behaviour> = {
	1: {
		timeoutOf: 'reply',
		circuits: 'consecutive',
		pacing: false,
		incidents: false,
		listPrices: false,
		shareCalls: false,
		richItems: false,
		strictSettings: false,
		liveText: false,
		connectedRows: false,
		logsScope: false,
		strictReset: false,
	},
	2: {
		timeoutOf: 'silence',
		circuits: 'adaptive',
		pacing: true,
		incidents: true,
		listPrices: true,
		shareCalls: true,
		richItems: true,
		strictSettings: true,
		liveText: true,
		connectedRows: true,
		logsScope: true,
		strictReset: true,
	},
};
