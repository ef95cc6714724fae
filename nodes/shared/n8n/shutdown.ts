/** n8n waits for executions before it exits, but the endpoint's requests and rehearsals run outside any. */

import { setTimeout as sleep } from 'node:timers/promises';

const LONGEST_WAIT_MS = 10_000;

/** The little that we use of two of n8n's own packages, which it offers no node a way into. */
interface Injection {
	Container: {
		get(service: unknown): { register(priority: number, handler: object): void };
		set(service: unknown, instance: object): void;
	};
}
interface Decorators {
	ShutdownMetadata: unknown;
	HIGHEST_SHUTDOWN_PRIORITY: number;
}

function makeN8nWaitFor(stop: () => Promise<unknown>): void {
	try {
		/* eslint-disable @typescript-eslint/no-require-imports */
		const { Container } = require('@n8n/di') as Injection;
		const decorators = require('@n8n/decorators') as Decorators;
		/* eslint-enable @typescript-eslint/no-require-imports */
		class LlmFallbackChain {}
		Container.set(LlmFallbackChain, { stop });
		Container.get(decorators.ShutdownMetadata).register(decorators.HIGHEST_SHUTDOWN_PRIORITY, {
			serviceClass: LlmFallbackChain,
			methodName: 'stop',
		});
	} catch {
		// The signal still ends the requests, though n8n may exit before all are logged.
	}
}

const stops = new Set<() => Promise<void>>();

const stopAll = () => Promise.all([...stops].map((stop) => stop()));

/** Has `stop` run when n8n is told to stop. */
export function onShutdown(stop: () => Promise<void>): void {
	const isListening = stops.size > 0;
	stops.add(stop);
	if (isListening) return;
	// Once, like n8n's own listener, so that a second signal still kills the process.
	for (const signal of ['SIGTERM', 'SIGINT']) process.once(signal, () => void stopAll());
	makeN8nWaitFor(() =>
		Promise.race([stopAll(), sleep(LONGEST_WAIT_MS, undefined, { ref: false })]),
	);
}
