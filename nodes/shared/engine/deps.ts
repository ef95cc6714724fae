import type { Timing } from '../base/clock';
import type { ListPrice } from './budgets/cost';
import type { Batches } from './cache/batches';
import type { SharedCalls } from './cache/sharedCalls';
import type { Affinity } from './rows/affinity';
import type { RowMemories } from './rows/rowMemory';
import type { Origin, Store } from './store';

/** Everything that the engine needs from outside. */
export interface Deps extends Timing {
	store: Store;
	random: () => number;
	origin?: Origin;
	/** What earlier requests have taught this process. Without it, a request has only the store. */
	memories?: RowMemories;
	sharedCalls?: SharedCalls;
	affinity?: Affinity;
	batches?: Batches;
	listPrice?: ListPrice;
}
