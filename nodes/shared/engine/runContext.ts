import type { AttemptLog } from './attemptLog';
import type { Deps } from './deps';
import type { ResolvedRequest } from './resolvedRequest';
import type { CellStore, Snapshot } from './store';
import type { Deadline } from './timeouts/deadline';

/** What every part of a run may use. */
export interface RunContext {
	request: ResolvedRequest & { id: string };
	deps: Deps;
	deadline: Deadline;
	/** The store, with the deadline paused while it is asked. */
	store: CellStore;
	/** The request's first read. */
	snapshot: Snapshot;
	log: AttemptLog;
}
