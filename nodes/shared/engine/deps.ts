import type { Timing } from '../base/clock';
import type { ListPrice } from './budgets/cost';
import type { Batches } from './cache/batches';
import type { SharedCalls } from './cache/sharedCalls';
import type { ChainResponse } from './response';
import type { Affinity } from './rows/affinity';
import type { RowMemories } from './rows/rowMemory';
import type { Origin, Store } from './store';

/** Everything that the engine needs from outside. */
export interface Deps extends Timing {
	store: Store;
	random: () => number;
	origin?: Origin;
	/** What earlier requests have taught this process. */
	memories: RowMemories;
	sharedCalls?: SharedCalls;
	affinity?: Affinity;
	batches?: Batches;
	listPrice?: ListPrice;
	/** Gets what a stopped request had found out, before the stop is thrown. */
	onStopped?: (response: ChainResponse) => Promise<void>;
}
