import { NEW_CIRCUIT, statusOf, type Circuit } from '../../shared/engine/breaker/circuit';
import type { FailReason } from '../../shared/engine/failures';
import type { Row } from '../../shared/engine/model';
import type { ChainState } from '../../shared/engine/store';

const STATES = {
	closed: 'closed',
	rateLimited: 'open',
	open: 'open',
	halfOpen: 'half_open',
} as const;

export interface CircuitLine {
	provider: string;
	model: string;
	state: (typeof STATES)[keyof typeof STATES];
	retry_at: string | null;
	consecutive_failures: number;
	last_cause: FailReason | null;
	/** False for a row of this node that has no usable credential. */
	configured: boolean;
}

function lineOf(provider: string, model: string, circuit: Circuit, now: number): CircuitLine {
	const { type, until } = statusOf(circuit, now);
	return {
		provider,
		model,
		state: STATES[type],
		retry_at: until === undefined ? null : new Date(until).toISOString(),
		consecutive_failures: circuit.failures,
		last_cause: circuit.lastCause,
		configured: true,
	};
}

/** This node's rows, and then whatever other nodes of the chain are skipping right now. */
export async function circuitLines(
	rows: Row[],
	{ circuits, now }: ChainState,
): Promise<CircuitLine[]> {
	const newestFirst = [...circuits.values()].reverse();
	const own = await Promise.all(
		rows.map(async ({ name, model, load }) => {
			const loaded = await load();
			// Without the key, the row's newest circuit is the best that can be shown.
			const stored =
				'problem' in loaded
					? newestFirst.find(({ provider }) => provider === name)
					: circuits.get(loaded.circuitKey);
			const line = lineOf(name, stored?.model ?? model, stored?.circuit ?? NEW_CIRCUIT, now);
			return { ...line, configured: !('problem' in loaded) };
		}),
	);

	// A circuit with the name and model of one of ours belongs to a key that has been replaced.
	const others = newestFirst
		.filter(
			({ provider, model }) =>
				!own.some((line) => line.provider === provider && line.model === model),
		)
		.map(({ provider, model, circuit }) => lineOf(provider, model, circuit, now))
		.filter((line) => line.retry_at !== null);
	return [...own, ...others];
}
