import type { JsonObject } from '../base/json';
import type { Row } from '../engine/model';
import { Field, Group, InputError } from '../options/field';
import { LIMITS } from '../options/limits';
import { resolve, type Edition, type Resolved } from '../options/option';
import { ROW_OPTIONS } from '../options/row';
import { contextInBody } from '../providers/callerContext';
import { PROVIDERS, type Provider } from '../providers/slots';
import { CONNECTED, ignoredOptions, inputLabel, type SubNode } from './connectedRows';
import type { PolicyDocument } from './policyJson';

export interface RowSettings
	extends Resolved<typeof ROW_OPTIONS>, Pick<Row, 'callerContext' | 'tuning'> {
	provider: Provider | typeof CONNECTED;
	/** For a connected row, unless its input is empty. */
	subNode?: SubNode;
	name: string;
	model: string;
	/** Where the row stands in the list as it was written. */
	index: number;
}

/** A row's prices are those of its own model, and not of one that a policy puts in its place. */
const NO_PRICES = { inputPrice: undefined, outputPrice: undefined, cachedInputPrice: undefined };

/** The node on each model input. Not given where a row cannot be connected. */
export type SubNodes = () => Array<SubNode | undefined>;

export function tuningOf({ temperature, maxTokens, extraBody }: Resolved<typeof ROW_OPTIONS>) {
	const isTuned = (temperature ?? maxTokens ?? Object.keys(extraBody)[0]) !== undefined;
	return isTuned ? [temperature, maxTokens, extraBody] : undefined;
}

function readRow(
	written: JsonObject,
	index: number,
	edition: Edition,
	inherited: JsonObject,
	providers: Array<RowSettings['provider']>,
) {
	const row = new Group(written, `providers[${index}].`);
	const provider = row.field('provider');
	const settings = {
		index,
		provider: provider.oneOf(providers) ?? provider.fail('is missing'),
		model: row.field('model').label(),
		...resolve(ROW_OPTIONS, edition, { written: (key) => row.field(key), inherited }),
	};
	if (settings.extraBody.stream) {
		row.field('extraBody').fail('cannot turn streaming on: a reply is validated whole');
	}
	row.refuseUnknown();

	const callerContext = contextInBody(settings.extraBody);
	return { ...settings, tuning: tuningOf(settings), callerContext };
}

/** A connected row takes its model, its tuning and by default its name from its sub-node. */
function connect(row: ReturnType<typeof readRow>, subNode?: SubNode): RowSettings {
	const { model = 'none', tuning, callerContext } = subNode ?? {};
	const name = row.name ?? subNode?.name ?? inputLabel(row.index);
	return { ...row, name, model, tuning, callerContext, subNode };
}

/** The rows to call, in order, and the names of all rows, those that a policy leaves out included. */
export function readRows(
	written: JsonObject[],
	edition: Edition,
	inherited: JsonObject,
	policy: PolicyDocument,
	subNodes?: SubNodes,
) {
	if (written.length === 0) throw new InputError('"providers" is empty. Add at least one row.');
	if (written.length > LIMITS.rows) {
		throw new InputError(
			`"providers" has ${written.length} rows, over the limit of ${LIMITS.rows}.`,
		);
	}

	const providers = subNodes ? [...PROVIDERS, CONNECTED] : PROVIDERS;
	const unnamed = written.map((row, index) => readRow(row, index, edition, inherited, providers));
	const connected = unnamed.filter(({ provider }) => provider === CONNECTED);
	const plugged = connected.length > 0 ? subNodes?.() : [];
	const rows = unnamed.map((row): RowSettings => {
		if (row.provider === CONNECTED) return connect(row, plugged?.[connected.indexOf(row)]);
		const isShared = unnamed.some((other) => other !== row && other.provider === row.provider);
		const name = row.name ?? (isShared ? `${row.provider}/${row.model}` : row.provider);
		const model = policy.section('models').field(name).label() ?? row.model;
		const missing = new Field(`providers[${row.index}].model`, model);
		const isSwapped = row.model !== undefined && model !== row.model;
		return {
			...row,
			...(isSwapped && NO_PRICES),
			name,
			model: model ?? missing.fail(`is empty. Choose a model for the row "${name}"`),
		};
	});
	const names = rows.map((row) => row.name);
	const repeated = names.find((name, index) => names.indexOf(name) !== index);
	if (repeated) {
		throw new InputError(
			`Two rows of "providers" are called "${repeated}". Give one another "name".`,
		);
	}

	const orderField = policy.field('provider_order');
	const order = orderField.choices(names) ?? names;
	if (order.length === 0) orderField.fail('is empty, so no row would be called');
	const ordered = [...new Set(order)].flatMap((name) => rows.filter((row) => row.name === name));
	const warnings = rows
		.filter(({ provider }) => provider === CONNECTED)
		.flatMap(({ index, name }) => ignoredOptions(written[index] ?? {}, name));
	return { rows: ordered, names, warnings };
}
