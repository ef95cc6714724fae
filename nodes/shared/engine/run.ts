import type { Budget } from './budget';
import type { Clock } from './clock';
import type { Prompt } from './conversation';
import type { Gate } from './gate';
import type { Journal } from './journal';
import type { Policy } from './policy';
import type { Row } from './row';
import type { Store } from './store';
import type { Rules } from './validation/rules';

/** A checked request, with the rows in the order to try them. */
export interface Job {
	prompt: Prompt;
	rules: Rules;
	rows: Row[];
	policy: Policy;
}

/** Everything that the engine needs from outside. */
export interface World {
	store: Store;
	clock: Clock;
	random(): number;
	stop?: AbortSignal;
}

/** One request under way. */
export interface Run extends Job, World {
	budget: Budget;
	gate: Gate;
	journal: Journal;
}
