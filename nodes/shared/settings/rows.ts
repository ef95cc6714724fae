import type { JsonObject } from '../base/json';
import type { Row } from '../chat/model';
import { mergeParams } from '../chat/params';
import { Field, Group } from '../options/field';
import { LIMITS } from '../options/limits';
import { resolve, type Surface, type Resolved } from '../options/option';
import { ROW_OPTIONS } from '../options/row';
import { contextInBody } from '../models/http/callerContext';
import { PROVIDERS, type Provider } from '../models/http/slots';
import {
	CONNECTED,
	CONNECTED_PROVIDERS,
	connectedName,
	ignoredOptions,
	inputsOf,
	isConnected,
	type SubNode,
} from './connectedRows';
import type { PolicyDocument } from './policyJson';
import { nameOf, readRowNames } from './rowNames';

export interface RowSettings
	extends Resolved<typeof ROW_OPTIONS>, Pick<Row, 'callerContext' | 'tuning'> {
	provider: Provider | typeof CONNECTED;
	/** For a connected row: the number of its input, and the node on it unless that is empty. */
	input?: number;
	subNode?: SubNode;
	name: string;
	alias?: string;
	model: string;
	/** Where the row stands in the list as it was written. */
	index: number;
}

/** A row's prices are those of its own model, and not of one that a policy puts in its place. */
const NO_PRICES = { inputPrice: undefined, outputPrice: undefined, cachedInputPrice: undefined };

/** The rows as a node or a program wrote them. */
export interface WrittenRows {
	surface: Surface;
	rows: JsonObject[];
	/** True if not given. */
	needsRows?: boolean;
	/** Whether a provider has a credential. True if not given. */
	hasKey?: (provider: Provider) => boolean;
	/** The node on each model input. Not given where a row cannot be connected. */
	subNodes?: () => Array<SubNode | undefined>;
}

/** Stored answers are found by this, so a parameter that is not set must leave it as it is. */
function tuningOf(row: Resolved<typeof ROW_OPTIONS>) {
	const { temperature, maxTokens, ...others } = mergeParams(row);
	const more = Object.entries(others).filter(([, value]) => value !== undefined);
	const isTuned =
		(temperature ?? maxTokens ?? more[0] ?? Object.keys(row.extraBody)[0]) !== undefined;
	return isTuned ? [temperature, maxTokens, row.extraBody, ...more] : undefined;
}

function readRow(
	written: JsonObject,
	index: number,
	surface: Surface,
	inherited: JsonObject,
	providers: Array<Provider | (typeof CONNECTED_PROVIDERS)[number]>,
) {
	const row = new Group(written, `providers[${index}].`);
	const provider = row.field('provider');
	const settings = {
		index,
		provider: provider.oneOf(providers) ?? provider.fail('is missing'),
		model: row.field('model').label(),
		...resolve(ROW_OPTIONS, surface, { written: (key) => row.field(key), inherited }),
	};
	if (settings.extraBody.stream) {
		row.field('extraBody').fail('cannot turn streaming on. Remove its key stream');
	}
	row.refuseUnknown();

	const callerContext = contextInBody(settings.extraBody);
	return { ...settings, tuning: tuningOf(settings), callerContext };
}

/** A connected row takes its model, its tuning and by default its name from its sub-node. */
function connect(row: ReturnType<typeof readRow>, input: number, subNode?: SubNode): RowSettings {
	const { model = 'none', tuning, callerContext } = subNode ?? {};
	const alias = connectedName(row.provider, row.index);
	const name = row.name ?? subNode?.name ?? alias;
	return { ...row, provider: CONNECTED, input, name, alias, model, tuning, callerContext, subNode };
}

/** A row with no key is skipped, so it may lack a model too. */
function keyed(
	row: ReturnType<typeof readRow> & { provider: Provider },
	name: string,
	hasKey: boolean,
	policy: PolicyDocument,
): RowSettings {
	const chosen = policy.section('models').field(name).label() ?? row.model;
	if (chosen === undefined && hasKey) {
		new Field(`providers[${row.index}].model`, chosen).fail('is empty. Choose a model');
	}
	const isSwapped = row.model !== undefined && chosen !== row.model;
	const alias = row.name === undefined ? row.provider : undefined;
	return { ...row, ...(isSwapped && NO_PRICES), name, alias, model: chosen ?? '' };
}

function refuseRepeatedName(rows: RowSettings[]): void {
	for (const { name, index } of rows) {
		const first = rows.find((other) => other.name === name && other.model !== '');
		if (!first || first.index >= index) continue;
		new Field(`providers[${index}].name`, name).fail(
			`must be set to a name of its own: an earlier row is called "${name}" too`,
		);
	}
}

/** The `rows` to call, in order, and `all` of them, those that a policy leaves out included. */
export function readRows(source: WrittenRows, inherited: JsonObject, policy: PolicyDocument) {
	const { surface, rows: written, needsRows = true, hasKey = () => true, subNodes } = source;
	const list = new Field('providers', written);
	if (written.length === 0 && needsRows) list.fail('is empty. Add at least one row');
	if (written.length > LIMITS.rows) {
		list.fail(`has ${written.length} rows, over the limit of ${LIMITS.rows}`);
	}

	const providers = subNodes ? [...PROVIDERS, ...CONNECTED_PROVIDERS] : PROVIDERS;
	const unnamed = written.map((row, index) => readRow(row, index, surface, inherited, providers));
	const connected = unnamed.filter(({ provider }) => isConnected(provider));
	const inputs = inputsOf(connected);
	const plugged = connected.length > 0 ? subNodes?.() : [];
	const all = unnamed.map((row) => {
		const { provider } = row;
		if (!isConnected(provider))
			return keyed({ ...row, provider }, nameOf(row, unnamed), hasKey(provider), policy);
		const input = inputs[connected.indexOf(row)] ?? 0;
		return connect(row, input, plugged?.[input - 1]);
	});
	refuseRepeatedName(all);

	const orderField = policy.field('provider_order');
	const order = readRowNames(orderField, all);
	if (order?.length === 0) orderField.fail('is empty, so no row would be called');
	const rows = order
		? [...new Set(order)].flatMap((name) => all.filter((row) => row.name === name))
		: all;
	const warnings = connected.flatMap(({ index }) => ignoredOptions(written[index] ?? {}, index));
	return { rows, all, warnings };
}
