import { createContext, Script } from 'node:vm';
import { TIMED_OUT } from '../base/clock';
import { asObject } from '../base/json';

const MOST_TRIES = 4;
/** Work that got less than this share of its time was held up by a busy machine. */
const FAIR_SHARE = 0.75;

const slot: { work?: () => unknown } = createContext({});
const runSlot = new Script('work()');

/** Uses V8's watchdog, since nothing else can interrupt synchronous work. */
function interruptAfter<T>(ms: number, work: () => T): T | typeof TIMED_OUT {
	slot.work = work;
	try {
		return runSlot.runInContext(slot, { timeout: Math.ceil(ms) }) as T;
	} catch (error) {
		if (asObject(error).code === 'ERR_SCRIPT_EXECUTION_TIMEOUT') return TIMED_OUT;
		throw error;
	} finally {
		slot.work = undefined;
	}
}

/**
 * Stops `work` after about `ms` of processor time. The watchdog knows only wall time, so work
 * that was held up starts again with more of it, and must be safe to repeat.
 */
export function withinCpuTime<T>(ms: number, work: () => T): T | typeof TIMED_OUT {
	let wallMs = ms;
	for (let tries = 0; tries < MOST_TRIES; tries++) {
		const before = process.cpuUsage();
		const result = interruptAfter(wallMs, work);
		if (result !== TIMED_OUT) return result;
		const { user, system } = process.cpuUsage(before);
		const share = (user + system) / 1000 / ms;
		if (share >= FAIR_SHARE) break;
		wallMs /= Math.max(share, 0.25);
	}
	return TIMED_OUT;
}
