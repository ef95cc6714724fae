import { createContext, Script } from 'node:vm';
import { TIMED_OUT } from '../../base/clock';
import { asObject } from '../../base/json';

/** For one check of one answer, by rules that a caller may have written. */
export const LONGEST_CHECK_MS = 500;

const slot: { work?: () => unknown } = createContext({});
const runSlot = new Script('work()');

/** Only V8 itself can interrupt synchronous work, such as a pattern that backtracks for ever. */
export function interruptAfter<T>(ms: number, work: () => T): T | typeof TIMED_OUT {
	slot.work = work;
	try {
		return runSlot.runInContext(slot, { timeout: ms }) as T;
	} catch (error) {
		if (asObject(error).code === 'ERR_SCRIPT_EXECUTION_TIMEOUT') return TIMED_OUT;
		throw error;
	} finally {
		slot.work = undefined;
	}
}
