import type { Row } from '../../shared/chat/model';
import { NEW_CIRCUIT, statusOf } from '../../shared/engine/breaker/circuit';
import { circuitsIn, type StoredCircuit } from '../../shared/engine/breaker/circuitCell';
import { iso } from './format';
import type { StoredChain } from './stored';

const STATES = { closed: 'closed', rateLimited: 'open', open: 'open', halfOpen: 'half_open' };

function lineOf({ provider, model, circuit }: Omit<StoredCircuit, 'key'>, stored: StoredChain) {
	const { type, until } = statusOf(circuit, stored.now);
	const openedBy = circuit.state === 'open' ? (circuit.openedBy ?? 'consecutive') : 'rate_limit';
	return {
		chain: stored.chain,
		provider,
		model,
		state: STATES[type],
		retry_at: iso(until),
		consecutive_failures: circuit.failures,
		last_cause: circuit.lastCause,
		/** False for a row of this node that has no usable credential. */
		configured: true,
		opened_by: type === 'closed' ? null : openedBy,
		/** Whether it stands for a row of this node, but was opened under another key or address. */
		other_key: false,
	};
}

export type CircuitLine = ReturnType<typeof lineOf>;

const hasAnsweredSince = (time: number, row: string, { chain, stats, nodes }: StoredChain) =>
	nodes.some(({ rows }) =>
		rows.some(({ name, answeredAt = 0 }) => name === row && answeredAt > time),
	) ||
	stats.calls.some(
		(call) => call.chain === chain && call.provider === row && !call.reason && call.lastAt > time,
	);

/** A circuit stays in the store when its key is replaced. A later answer of its row shows that. */
function isInForce({ provider, circuit }: StoredCircuit, stored: StoredChain): boolean {
	const { until } = statusOf(circuit, stored.now);
	if (circuit.state !== 'open') return until !== undefined;
	const isRecent = until !== undefined || circuit.triedAt > stored.from;
	return isRecent && !hasAnsweredSince(circuit.triedAt, provider, stored);
}

/** This node's rows, and then whatever other nodes of the chain are skipping. */
export async function circuitLines(rows: Row[], stored: StoredChain): Promise<CircuitLine[]> {
	const circuits = circuitsIn(stored.cells);
	const inForce = circuits.filter((one) => isInForce(one, stored)).reverse();

	const own = await Promise.all(
		rows.map(async ({ name: provider, model, load }) => {
			const loaded = await load();
			const configured = !('problem' in loaded);
			const ours = configured ? circuits.find(({ key }) => key === loaded.circuitKey) : undefined;
			const line = lineOf(ours ?? { provider, model, circuit: NEW_CIRCUIT }, stored);
			const theirs = inForce.find(
				(one) => one.provider === provider && (one.model === model || !configured),
			);
			if (line.state !== 'closed' || !theirs) return { ...line, configured };
			return { ...lineOf(theirs, stored), configured, other_key: configured };
		}),
	);

	const isListed = ({ provider, model }: StoredCircuit) =>
		own.some((line) => line.provider === provider && line.model === model);
	return [...own, ...inForce.filter((one) => !isListed(one)).map((one) => lineOf(one, stored))];
}
