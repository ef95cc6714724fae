import { quoted } from '../../shared/base/text';
import type { Settings } from '../../shared/settings/settings';

const MOST_NAMED = 10;

export const STORE_NAMES = {
	embedded: 'The embedded store',
	memory: "This process's memory",
	postgres: 'Postgres',
};

/** Says that a store holds nothing of the node's chain, and what it does hold. */
export function unknownChain(
	{ store, policy }: Settings,
	known: string[],
	chain = policy.chainName,
): string {
	const others = known.length > 0 ? ` It holds ${quoted(known.slice(0, MOST_NAMED))}.` : '';
	return `${STORE_NAMES[store]} holds nothing of the chain ${quoted([chain])}.${others} If that chain has had requests, give this node the Store and the Chain Name (in Options) of the node that answered them.`;
}
