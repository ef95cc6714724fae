import type { Prompt } from '../chat/conversation';
import type { Row } from '../chat/model';
import type { Policy } from './policy';
import type { Rules } from '../validation/rules';

/** A checked request, with the owner's settings applied. */
export interface ResolvedRequest {
	/** For a caller that must name the request before it ends. Random if not given. */
	id?: string;
	prompt: Prompt;
	rules: Rules;
	/** In the owner's order. */
	rows: Row[];
	/** The name of a row to try first. */
	preferredRow?: string;
	/** The one row to ask, in a rehearsal. That is logged as a drill, and uses no cache. */
	rehearsedRow?: Row;
	policy: Policy;
	/**
	 * Gets what the rows write, piece by piece as far as the rules allow. The pieces add up to
	 * `output`, unless that is a stored answer or the degraded message, of which it gets nothing.
	 */
	onText?: (text: string) => void;
	/** The most that it may wait for rate limits. Without it, the total timeout is the only limit. */
	longestWaitMs?: number;
}
