import { endAlertWaits } from '../../shared/alerts/incidents';
import { circuitCell, circuitsIn } from '../../shared/engine/breaker/circuitCell';
import { endWindows } from '../../shared/alerts/windows';
import { forgetSpeed } from '../../shared/engine/rows/rowMemory';
import { nodesIn, resetHealth } from '../../shared/health/record';
import { sharedBy } from '../../shared/router';
import { readRowName } from '../../shared/settings/rowNames';
import type { Inspection } from './inspection';
import { STORE_NAMES, unknownChain } from './unknownChain';

const notReached = (store: string, problem: string) =>
	`${store} is unavailable: ${problem}. Nothing in it was reset, so reset again once it is back.`;

export const reset: Inspection = async ({ settings, router, field }) => {
	const { chainName: chain } = settings.policy;
	const storage = await router.storage(settings);
	const session = storage.open('inspection');
	const { store } = session;
	const chains = await store.chains();

	// The rows may be another node's, of which this one knows only the chain's name.
	const { cells } = await store.read(chain);
	const stored = circuitsIn(cells);
	const rows = [
		...settings.rows,
		...stored.map(({ provider: name }) => ({ name })),
		...nodesIn(cells).flatMap((node) => node.rows),
	];
	const provider = readRowName(field('resetProvider'), rows);
	const chosen = provider === undefined ? [...new Set(rows.map(({ name }) => name))] : [provider];

	const circuits = stored.filter((one) => chosen.includes(one.provider));
	for (const { key } of circuits) {
		await store.update(circuitCell(chain, key), () => undefined);
		await forgetSpeed(store, chain, key);
		sharedBy(storage).memories.forget(chain, key);
	}
	await resetHealth(store, chain, chosen);
	await endWindows(store, chain);
	await endAlertWaits(store, chain);

	if (session.problem === undefined && chains.includes(chain)) {
		return [{ chain, reset: chosen, warnings: session.warnings() }];
	}
	throw new Error(
		session.problem
			? notReached(STORE_NAMES[settings.store], session.problem)
			: `Nothing was reset. ${unknownChain(settings, chains)}`,
	);
};
