import type { Row } from '../engine/model';
import type { Http } from '../outbound/http';
import type { ProviderConfig } from '../providers/config';
import { connect } from '../providers/connect';
import type { RowSettings } from './rows';

/** Never rejects. */
export type ConfigFor = (row: RowSettings) => Promise<ProviderConfig | { problem: string }>;

/** Turns a row's settings into a row that can be called; once, however many requests use it. */
export class Access {
	private readonly rows = new WeakMap<RowSettings, Row>();

	constructor(
		readonly http: Http,
		private readonly configFor: ConfigFor,
	) {}

	row(settings: RowSettings): Row {
		const row = this.rows.get(settings) ?? this.newRow(settings);
		this.rows.set(settings, row);
		return row;
	}

	private newRow(settings: RowSettings): Row {
		const { name, model, timeoutMs, inputPrice, outputPrice } = settings;
		const prices = { input: inputPrice, output: outputPrice };
		let connection: ReturnType<Row['connect']> | undefined;
		const open = async () => {
			const config = await this.configFor(settings);
			return 'problem' in config ? config : connect(settings, config, this.http);
		};
		return { name, model, timeoutMs, prices, connect: () => (connection ??= open()) };
	}
}
