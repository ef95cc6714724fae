import { NEW_CIRCUIT, statusOf, type Circuit } from '../../shared/engine/breaker/circuit';
import type { FailReason } from '../../shared/engine/failures';
import type { Row } from '../../shared/engine/model';
import type { ChainState } from '../../shared/engine/store';

const STATES = {
	callable: 'closed',
	resting: 'open',
	coolingDown: 'open',
	probeDue: 'half_open',
	beingProbed: 'half_open',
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
	const standing = statusOf(circuit, now);
	return {
		provider,
		model,
		state: STATES[standing.is],
		retry_at: 'until' in standing ? new Date(standing.until).toISOString() : null,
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
		rows.map(async ({ name, model, connect }) => {
			const connection = await connect();
			// Without the key, the row's newest circuit is the best that can be shown.
			const stored =
				'problem' in connection
					? newestFirst.find(({ provider }) => provider === name)
					: circuits.get(connection.circuitKey);
			const line = lineOf(name, stored?.model ?? model, stored?.circuit ?? NEW_CIRCUIT, now);
			return { ...line, configured: !('problem' in connection) };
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
