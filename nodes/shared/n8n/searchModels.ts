import { setTimeout as sleep } from 'node:timers/promises';
import type { ILoadOptionsFunctions, INodeListSearchResult } from 'n8n-workflow';
import { asObject, asString } from '../base/json';
import { Field } from '../options/field';
import { listModels } from '../providers/models';
import { PROVIDERS, SLOTS, type Provider } from '../providers/slots';
import { nodeError } from './context';
import { Credentials } from './credentials';
import { n8nHttp } from './http';

const MOST_PAGES_SEARCHED = 10;
const GATHERING_MS = 150;

/** No provider can search its list, so a search reads on through the pages. */
async function search(
	context: ILoadOptionsFunctions,
	provider: Provider,
	wanted: string,
	cursor?: string,
): Promise<INodeListSearchResult | { problem: string }> {
	const config = await new Credentials(context).config(provider);
	if ('problem' in config) return config;

	const results = [];
	for (let pagesLeft = wanted ? MOST_PAGES_SEARCHED : 1; pagesLeft > 0; pagesLeft--) {
		const page = await listModels(n8nHttp(context.helpers), config, cursor);
		if ('problem' in page) return page;
		const matching = page.models.filter(({ id, name }) =>
			`${id} ${name}`.toLowerCase().includes(wanted),
		);
		// With an address, the editor has nothing to add to a chosen entry when it looks it up again.
		results.push(
			...matching.map(({ id }) => ({ name: id, value: id, url: SLOTS[provider].modelsPage })),
		);
		cursor = page.next;
		if (!cursor) break;
	}
	return { results, paginationToken: cursor };
}

/** The look-ups in flight, by workflow. */
const lookUps = new Map<string, Promise<unknown>>();

/** Resolves once the other look-ups are done too, those that are about to arrive included. */
async function together<T>(workflowId: string, lookUp: Promise<T>): Promise<T> {
	let all: Promise<unknown> | undefined = Promise.allSettled([
		lookUps.get(workflowId),
		lookUp,
		sleep(GATHERING_MS),
	]);
	lookUps.set(workflowId, all);
	for (; all; all = lookUps.get(workflowId)) {
		await all;
		if (lookUps.get(workflowId) === all) lookUps.delete(workflowId);
	}
	return lookUp;
}

/**
 * A row's list of models. Whenever any credential of the node changes, the editor empties each model
 * that its first page lacks. So that page always holds the chosen one, even if the provider fails.
 * It also empties a model whose page comes after it has acted on another row's, so all come together.
 */
export async function searchModels(
	this: ILoadOptionsFunctions,
	filter = '',
	cursor?: string,
): Promise<INodeListSearchResult> {
	const provider = new Field('provider', this.getCurrentNodeParameter('&provider'));
	const wanted = filter.trim().toLowerCase();
	const found = await together(
		this.getWorkflow().id ?? '',
		search(this, provider.oneOf(PROVIDERS) ?? 'anthropic', wanted, cursor),
	);

	const { value, cachedResultName, cachedResultUrl } = asObject(
		this.getCurrentNodeParameter('&model'),
	);
	const id = asString(value);
	const chosen = {
		name: asString(cachedResultName) || id,
		value: id,
		url: asString(cachedResultUrl),
	};
	const first = id && !wanted && !cursor ? [chosen] : [];
	if ('problem' in found) {
		if (first.length === 0) throw nodeError(this.getNode(), found.problem);
		return { results: [{ ...chosen, description: found.problem }] };
	}
	const others = found.results.filter((model) => wanted || model.value !== id);
	return { ...found, results: [...first, ...others] };
}
