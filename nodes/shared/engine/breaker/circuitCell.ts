import { allOf, cellOf, type Cells, type Update } from '../cells';
import { NEW_CIRCUIT, type Circuit, type CircuitUpdate } from './circuit';

export const CIRCUIT = 'circuit';

export interface CircuitId {
	key: string;
	provider: string;
	model: string;
}

/** The value of a circuit's cell. A row that has never failed has none. */
export interface StoredCircuit extends CircuitId {
	circuit: Circuit;
}

/** A circuit that a request opened or closed. */
export interface CircuitChange {
	id: CircuitId;
	circuit: Circuit;
}

export const circuitCell = (chain: string, key: string) =>
	cellOf<StoredCircuit>(chain, CIRCUIT, key);

export const circuitsIn = (cells: Cells): StoredCircuit[] =>
	allOf<StoredCircuit>(cells, CIRCUIT).map(([, stored]) => stored);

/** A circuit's transition as an update of its cell. */
export const updatingCircuit =
	(id: CircuitId, next: CircuitUpdate): Update<StoredCircuit> =>
	(stored, now) => {
		const before = stored?.circuit ?? NEW_CIRCUIT;
		const circuit = next(before, now);
		return circuit === before ? stored : { ...id, circuit };
	};
