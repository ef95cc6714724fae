import type { JsonObject } from '../base/json';
import type { Row } from '../engine/model';
import type { Target } from '../providers/connect';
import { APIS } from '../providers/apiFormat';
import { PROVIDERS, type Provider } from '../providers/slots';
import { DEFAULTS, LIMITS } from './defaults';
import { TIMEOUT_SECONDS } from './durations';
import { Field, Group, InputError } from '../options/field';
import type { SharedPolicy } from './policyJson';

export interface RowSettings extends Target, Pick<Row, 'timeoutMs' | 'prices'> {
	provider: Provider;
	/** Where the row stands in the list as it was written. */
	index: number;
}

type Tuning = Pick<RowSettings, 'timeoutMs' | 'maxTokens' | 'temperature'>;

/** What both a row and the whole chain may set. */
export function readTuning(options: Group, inherited: Tuning): Tuning {
	const timeoutSeconds = options.field('timeoutSeconds').number(TIMEOUT_SECONDS);
	return {
		timeoutMs: timeoutSeconds === undefined ? inherited.timeoutMs : timeoutSeconds * 1000,
		maxTokens: options.field('maxTokens').number({ min: 1, whole: true }) ?? inherited.maxTokens,
		temperature: options.field('temperature').number({ min: 0, max: 2 }) ?? inherited.temperature,
	};
}

function readExtraBody(field: Field): JsonObject {
	const body = field.document() ?? {};
	return body.stream ? field.fail('cannot turn streaming on: a reply is validated whole') : body;
}

function readRow(written: JsonObject, index: number, inherited: Tuning) {
	const row = new Group(written, `providers[${index}].`);
	const [provider, model] = [row.field('provider'), row.field('model')];
	const price = (key: string) => row.field(key).number({ min: 0 });
	const settings = {
		index,
		provider: provider.oneOf(PROVIDERS) ?? provider.fail('is missing'),
		model: model.label(),
		name: row.field('name').label(),
		api: row.field('api').oneOf(APIS) ?? DEFAULTS.api,
		extraBody: readExtraBody(row.field('extraBody')),
		prices: { input: price('inputPrice'), output: price('outputPrice') },
		...readTuning(row, inherited),
	};
	row.refuseUnknown();
	return settings;
}

/** The rows to call, in order, and the names of all rows, those that a policy leaves out included. */
export function readRows(written: JsonObject[], inherited: Tuning, policy: SharedPolicy) {
	if (written.length === 0) throw new InputError('"providers" is empty. Add at least one row.');
	if (written.length > LIMITS.rows) {
		throw new InputError(
			`"providers" has ${written.length} rows, over the limit of ${LIMITS.rows}.`,
		);
	}

	const unnamed = written.map((row, index) => readRow(row, index, inherited));
	const named = unnamed.map((row) => {
		const sharesProvider = unnamed.some(
			(other) => other !== row && other.provider === row.provider,
		);
		return {
			...row,
			name: row.name ?? (sharesProvider ? `${row.provider}/${row.model}` : row.provider),
		};
	});
	const names = named.map((row) => row.name);
	const repeated = names.find((name, index) => names.indexOf(name) !== index);
	if (repeated) {
		throw new InputError(
			`Two rows of "providers" are called "${repeated}". Give one another "name".`,
		);
	}

	const rows = named.map((row): RowSettings => {
		const model = policy.models.field(row.name).label() ?? row.model;
		const missing = new Field(`providers[${row.index}].model`, model);
		return {
			...row,
			model: model ?? missing.fail(`is empty. Choose a model for the row "${row.name}"`),
		};
	});
	policy.models.refuseUnknown();

	const order = policy.order.choices(names);
	if (order?.length === 0) policy.order.fail('is empty, so no row would be called');
	const ordered = [...new Set(order ?? names)].flatMap((name) =>
		rows.filter((row) => row.name === name),
	);
	return { rows: ordered, names };
}
