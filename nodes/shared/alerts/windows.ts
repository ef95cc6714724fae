import { hasHappened } from '../base/clock';
import { cellOf } from '../engine/cells';
import type { Store } from '../engine/store';

/** A period in which a thing, such as an alert, may happen once across all workers. */
interface Window {
	startedAt: number;
	endsAt: number;
	heldBack: number;
}

interface WindowClaim {
	won: boolean;
	/** How many claims lost since the last winner. Only the next winner learns it. */
	heldBack: number;
	remainingMs: number;
}

/** A chain may have thousands of windows, so they are kept out of its snapshot, under a name that no chain can have. */
const windowsOf = (chain: string): string => ` windows of ${chain}`;

const windowCell = (chain: string, name: string) =>
	cellOf<Window>(windowsOf(chain), 'window', name);

const isOpen = ({ startedAt, endsAt }: Window, now: number): boolean =>
	hasHappened(startedAt, now) && now < endsAt;

/** One caller wins in each window. */
export async function claimWindow(
	store: Store,
	chain: string,
	name: string,
	lengthMs: number,
): Promise<WindowClaim> {
	const { now, before } = await store.update(windowCell(chain, name), (window, now) =>
		window && isOpen(window, now)
			? { ...window, heldBack: window.heldBack + 1 }
			: { startedAt: now, endsAt: now + lengthMs, heldBack: 0 },
	);
	return before && isOpen(before, now)
		? { won: false, heldBack: 0, remainingMs: before.endsAt - now }
		: { won: true, heldBack: before?.heldBack ?? 0, remainingMs: lengthMs };
}

export async function endWindows(store: Store, chain: string): Promise<void> {
	const { cells } = await store.read(windowsOf(chain));
	for (const key of cells.keys())
		await store.update({ chain: windowsOf(chain), key }, () => undefined);
}
