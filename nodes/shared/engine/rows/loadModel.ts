import { TIMED_OUT, within, type Timing } from '../../base/clock';
import { seconds } from '../../base/text';
import type { Loaded, Row } from '../../chat/model';

/** How long to wait for the model of a row that is not being called yet. */
export const LOOK_AHEAD_MS = 1000;

/** A row's model. Its credential may come from a slow database or vault, so loading has a limit too. */
export async function loadModel(row: Row, limitMs: number, timing: Timing): Promise<Loaded> {
	timing.signal?.throwIfAborted();
	const model = row.load();
	const loaded =
		model instanceof Promise ? await within(Math.max(1, limitMs), timing, () => model) : model;
	if (loaded === TIMED_OUT) {
		return { problem: `Its credential did not load within ${seconds(limitMs)}.` };
	}
	return 'conflict' in loaded && loaded.conflict ? { problem: loaded.conflict } : loaded;
}
