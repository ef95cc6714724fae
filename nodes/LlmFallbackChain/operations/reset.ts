import type { Inspection } from './inspection';

export const reset: Inspection = async ({ settings, router, field }) => {
	const chain = settings.policy.chainName;
	const session = (await router.storage(settings)).open('inspection');

	// The rows may be another node's, of which this one knows only the chain's name.
	const stored = [...(await session.store.readChain(chain)).circuits.values()];
	const names = [...settings.rows.map((row) => row.name), ...stored.map((one) => one.provider)];
	const known = [...new Set(names)];
	const provider = field('resetProvider').oneOf(known);

	await session.store.reset(chain, provider);
	return [
		{ chain, reset: provider === undefined ? known : [provider], warnings: session.warnings() },
	];
};
