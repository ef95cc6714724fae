import { NEW_CIRCUIT, statusOf, type Circuit } from '../../shared/engine/breaker/circuit';
import type { OpenedBy } from '../../shared/engine/breaker/trip';
import type { FailReason } from '../../shared/chat/failures';
import type { Row } from '../../shared/chat/model';
import { circuitsIn, type StoredCircuit } from '../../shared/engine/breaker/circuitCell';
import type { Snapshot } from '../../shared/engine/store';
import { iso } from './format';

const STATES = {
	closed: 'closed',
	rateLimited: 'open',
	open: 'open',
	halfOpen: 'half_open',
} as const;

export interface CircuitLine {
	chain: string;
	provider: string;
	model: string;
	state: (typeof STATES)[keyof typeof STATES];
	retry_at: string | null;
	consecutive_failures: number;
	last_cause: FailReason | null;
	/** False for a row of this node that has no usable credential. */
	configured: boolean;
	opened_by: OpenedBy | 'rate_limit' | null;
	/** Whether it stands for a row of this node, but was opened under another key or address. */
	other_key: boolean;
}

/** One chain's circuits, and when its rows are known to have answered. */
export interface ChainView extends Snapshot {
	chain: string;
	answers: Array<{ provider: string; lastAt: number }>;
	from: number;
}

function openedBy(circuit: Circuit, now: number): CircuitLine['opened_by'] {
	if (statusOf(circuit, now).type === 'closed') return null;
	return circuit.state === 'resting' ? 'rate_limit' : (circuit.openedBy ?? 'consecutive');
}

function lineOf(
	{ provider, model, circuit }: Omit<StoredCircuit, 'key'>,
	{ chain, now }: ChainView,
): CircuitLine {
	const { type, until } = statusOf(circuit, now);
	return {
		chain,
		provider,
		model,
		state: STATES[type],
		retry_at: iso(until),
		consecutive_failures: circuit.failures,
		last_cause: circuit.lastCause,
		configured: true,
		opened_by: openedBy(circuit, now),
		other_key: false,
	};
}

/** A circuit stays in the store when its key is replaced. A later answer of its row shows that. */
function isInForce(
	{ provider, circuit }: StoredCircuit,
	{ answers, from, now }: ChainView,
): boolean {
	const { until } = statusOf(circuit, now);
	if (circuit.state !== 'open') return until !== undefined;
	const own = answers.filter((answer) => answer.provider === provider);
	const isRecent = until !== undefined || circuit.triedAt > from;
	return isRecent && own.every(({ lastAt }) => lastAt <= circuit.triedAt);
}

/** This node's rows, and then whatever other nodes of the chain are skipping. */
export async function circuitLines(rows: Row[], view: ChainView): Promise<CircuitLine[]> {
	const stored = circuitsIn(view.cells);
	const inForce = stored.filter((one) => isInForce(one, view)).reverse();

	const own = await Promise.all(
		rows.map(async ({ name: provider, model, load }) => {
			const loaded = await load();
			const configured = !('problem' in loaded);
			const ours = configured ? stored.find(({ key }) => key === loaded.circuitKey) : undefined;
			const line = lineOf(ours ?? { provider, model, circuit: NEW_CIRCUIT }, view);
			const theirs = inForce.find(
				(one) => one.provider === provider && (one.model === model || !configured),
			);
			if (line.state !== 'closed' || !theirs) return { ...line, configured };
			return { ...lineOf(theirs, view), configured, other_key: configured };
		}),
	);

	const isListed = ({ provider, model }: StoredCircuit) =>
		own.some((line) => line.provider === provider && line.model === model);
	return [...own, ...inForce.filter((one) => !isListed(one)).map((one) => lineOf(one, view))];
}
