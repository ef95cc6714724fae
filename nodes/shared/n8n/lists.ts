/** The lists that the editor asks for. */

import type {
	ILoadOptionsFunctions,
	INodeListSearchResult,
	INodePropertyOptions,
} from 'n8n-workflow';
import { systemClock, TIMED_OUT, within } from '../base/clock';
import { asObject, asString } from '../base/json';
import { escapeHtml } from '../base/text';
import { Field } from '../options/field';
import { listModels } from '../models/http/modelList';
import { PROVIDERS, type Provider } from '../models/http/slots';
import { connectedName, isConnected } from '../settings/connectedRows';
import { isFormerName, nameOf } from '../settings/rowNames';
import { nodeError } from './context';
import { Credentials } from './credentials';
import { n8nHttp } from './http';
import { writtenRows } from './parameters';

const TYPE_AN_ID = { name: 'Type an ID', value: '' };
const MOST_PAGES = 10;

/** How long the lists of providers that the row does not use may hold up its own. */
const OTHER_LISTS_MS = 3000;

const providerOf = (context: ILoadOptionsFunctions): Provider =>
	new Field('provider', context.getCurrentNodeParameter('&provider')).oneOf(PROVIDERS) ??
	'anthropic';

/** A provider's models whose ID or name holds `wanted`. */
async function findModels(
	context: ILoadOptionsFunctions,
	provider: Provider,
	wanted = '',
): Promise<{ models: Array<{ name: string; value: string }>; problem?: string }> {
	const config = await new Credentials(context).config(provider);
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
	const wanted = filter.trim().toLowerCase();
	const { models, problem } = await findModels(this, providerOf(this), wanted);
	if (problem) throw nodeError(this.getNode(), problem);
	return { results: models };
}

/** Whenever a credential changes, the editor drops a choice that its list lacks. */
function withChosen(
	list: INodePropertyOptions[],
	choice: unknown,
	note = '',
): INodePropertyOptions[] {
	const chosen = asString(choice);
	const isListed = !chosen || list.some(({ value }) => value === chosen);
	return isListed ? list : [...list, { name: chosen + note, value: chosen }];
}

async function modelChoices(
	context: ILoadOptionsFunctions,
	provider: Provider,
): Promise<INodePropertyOptions[]> {
	const { models, problem } = await findModels(context, provider);
	return [{ ...TYPE_AN_ID, description: problem && escapeHtml(problem) }, ...models];
}

/** The editor sends null for an expression that it cannot resolve, such as one for data yet to come. */
const holdsNull = (value: unknown): boolean =>
	value === null || (typeof value === 'object' && Object.values(value).some(holdsNull));

/** Every provider's choices, each shown only while the row has that provider. */
async function everyProvidersChoices(
	context: ILoadOptionsFunctions,
): Promise<INodePropertyOptions[]> {
	// No public method tells which row is asking.
	const row = /providers\.values\[\d+\]/.exec(asString((context as { path?: string }).path))?.[0];
	const own = providerOf(context);
	if (!row) return modelChoices(context, own);

	const lists = [...new Set([own, ...PROVIDERS])].map(async (provider) => {
		const load = () => modelChoices(context, provider);
		const choices = await (provider === own
			? load()
			: within(OTHER_LISTS_MS, { clock: systemClock }, load));
		const displayOptions = { show: { [`${row}.provider`]: [provider] } };
		return (choices === TIMED_OUT ? [TYPE_AN_ID] : choices).map((choice) => ({
			...choice,
			displayOptions,
		}));
	});
	return (await Promise.all(lists)).flat();
}

/** While any expression of the node is unresolved, the editor does not ask again when the provider changes. */
export async function offerModels(this: ILoadOptionsFunctions): Promise<INodePropertyOptions[]> {
	const choices = holdsNull(this.getCurrentNodeParameters())
		? await everyProvidersChoices(this)
		: await modelChoices(this, providerOf(this));
	return withChosen(choices, this.getCurrentNodeParameter('&listedModel'));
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
		const name = isConnected(row.provider)
			? (row.name ?? connectedName(row.provider, index))
			: nameOf(row, rows);
		return { name, value: name, description: `Row ${index + 1}` };
	});
	if (operation === 'reset') {
		return withChosen([{ name: 'All Rows', value: '' }, ...names], resetProvider);
	}
	const preferred = asString(asObject(options).preferredProvider);
	const note = isFormerName(preferred, rows) ? ' (no row has this model now; choose again)' : '';
	return withChosen(names, preferred, note);
}
