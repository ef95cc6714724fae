import type { Timing } from '../base/clock';
import type { AttemptLog } from './attemptLog';
import type { CircuitBreaker } from './breaker/breaker';
import type { Prompt } from './conversation';
import type { Deadline } from './deadline';
import type { Row } from './model';
import type { Policy } from './policy';
import type { Store } from './store';
import type { Rules } from './validation/rules';

/** A checked request, with the rows in the order to try them. */
export interface ResolvedRequest {
	prompt: Prompt;
	rules: Rules;
	rows: Row[];
	policy: Policy;
	/** Gets the output piece by piece, as far as the rules allow. The pieces add up to `output`. */
	onText?: (text: string) => void;
	/** Whether a person waits for the answer, which limits the wait for a rate limit. */
	isInteractive?: boolean;
}

/** Everything that the engine needs from outside. */
export interface Deps extends Timing {
	store: Store;
	random(): number;
}

/** One request under way. */
export interface Run extends ResolvedRequest, Deps {
	deadline: Deadline;
	breaker: CircuitBreaker;
	log: AttemptLog;
}
