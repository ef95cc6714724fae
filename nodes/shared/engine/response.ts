import type { Reply } from '../chat/model';
import type { CircuitChange } from './breaker/circuitCell';
import type { CapUse } from './budgets/caps';
import type { BudgetDenial } from './budgets/denial';
import type { Outcome } from './outcome';
import type { Attempt, Result } from './result';
import type { Snapshot } from './store';

/** The result, and what alerts and the nodes need beside it. */
export interface ChainResponse {
	result: Result;
	outcome: Outcome;
	/** Present when a row answered just now. */
	reply?: Reply;
	/** `result.parsed` with each long number as a `LongNumber`, to write it as JSON again. */
	json?: unknown;
	/** Whether text was shown, and then no row could finish it. */
	isBrokenOff: boolean;
	/** Whether the request failed on rows that were answering others all the while. */
	isRequestAtFault: boolean;
	circuitChanges: CircuitChange[];
	/** The chain's state once the request was logged. */
	state: Snapshot;
	/** The caps of which at least 80% is spent, or that turned a call away. */
	caps: CapUse[];
	/** Of the budgets that turned a row away, the one that has room again first. */
	budgetDenial?: BudgetDenial;
	/** The calls that a budget counted at the cautious price, one for each row. */
	unpriced: Attempt[];
}
