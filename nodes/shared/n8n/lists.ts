/** The lists that the editor asks for. */

import type {
	ILoadOptionsFunctions,
	INodeListSearchResult,
	INodePropertyOptions,
} from 'n8n-workflow';
import { asObject, asString } from '../base/json';
import { escapeHtml } from '../base/text';
import { Field } from '../options/field';
import { listModels } from '../models/http/modelList';
import { PROVIDERS } from '../models/http/slots';
import { CONNECTED, inputLabel } from '../settings/connectedRows';
import { nameOf } from '../settings/rowNames';
import { nodeError } from './context';
import { Credentials } from './credentials';
import { n8nHttp } from './http';
import { writtenRows } from './parameters';

const MOST_PAGES = 10;

/** The models of the row's provider whose ID or name holds `wanted`. */
async function findModels(
	context: ILoadOptionsFunctions,
	wanted = '',
): Promise<{ models: Array<{ name: string; value: string }>; problem?: string }> {
	const provider = new Field('provider', context.getCurrentNodeParameter('&provider'));
	const config = await new Credentials(context).config(provider.oneOf(PROVIDERS) ?? 'anthropic');
	if ('problem' in config) return { models: [], ...config };

	const models = [];
	let cursor: string | undefined;
	for (let pagesLeft = MOST_PAGES; pagesLeft > 0; pagesLeft--) {
		const page = await listModels(n8nHttp(context.helpers), config, cursor);
		if ('problem' in page) return { models, ...page };
		const matching = page.models.filter(({ id, name }) =>
			`${id} ${name}`.toLowerCase().includes(wanted),
		);
		models.push(...matching.map(({ id }) => ({ name: id, value: id })));
		cursor = page.next;
		if (!cursor) break;
	}
	return { models };
}

export async function searchModels(
	this: ILoadOptionsFunctions,
	filter = '',
): Promise<INodeListSearchResult> {
	const { models, problem } = await findModels(this, filter.trim().toLowerCase());
	if (problem) throw nodeError(this.getNode(), problem);
	return { results: models };
}

/** Whenever a credential changes, the editor drops a choice that its list lacks. */
function withChosen(list: INodePropertyOptions[], choice: unknown): INodePropertyOptions[] {
	const chosen = asString(choice);
	const isListed = !chosen || list.some(({ value }) => value === chosen);
	return isListed ? list : [...list, { name: chosen, value: chosen }];
}

export async function offerModels(this: ILoadOptionsFunctions): Promise<INodePropertyOptions[]> {
	const { models, problem } = await findModels(this);
	const typed = { name: 'Type an ID', value: '', description: problem && escapeHtml(problem) };
	return withChosen([typed, ...models], this.getCurrentNodeParameter('&listedModel'));
}

/** The editor sends no sub-node along, so a connected row goes by the name of its input. */
export async function offerRows(this: ILoadOptionsFunctions): Promise<INodePropertyOptions[]> {
	const { providers, operation, resetProvider, options } = asObject(
		this.getCurrentNodeParameters(),
	);
	const rows = writtenRows(providers).map((row) => ({
		provider: asString(row.provider),
		model: asString(row.model).trim(),
		name: asString(row.name).trim() || undefined,
	}));
	const names = rows.map((row, index) => {
		const name = row.provider === CONNECTED ? (row.name ?? inputLabel(index)) : nameOf(row, rows);
		return { name, value: name, description: `Row ${index + 1}` };
	});
	return operation === 'reset'
		? withChosen([{ name: 'All Rows', value: '' }, ...names], resetProvider)
		: withChosen(names, asObject(options).preferredProvider);
}
