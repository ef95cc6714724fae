import type { Row } from '../engine/row';
import type { Http } from '../outbound/http';
import type { Account } from '../providers/account';
import { connect } from '../providers/connect';
import type { RowSettings } from './rows';

/** Never rejects. */
export type AccountFor = (row: RowSettings) => Promise<Account | { problem: string }>;

/** Turns a row's settings into a row that can be called; once, however many requests use it. */
export class Access {
	private readonly rows = new WeakMap<RowSettings, Row>();

	constructor(
		readonly http: Http,
		private readonly accountFor: AccountFor,
	) {}

	row(settings: RowSettings): Row {
		const row = this.rows.get(settings) ?? this.newRow(settings);
		this.rows.set(settings, row);
		return row;
	}

	private newRow(settings: RowSettings): Row {
		const { name, model, timeoutMs, prices } = settings;
		let connection: ReturnType<Row['connect']> | undefined;
		const open = async () => {
			const account = await this.accountFor(settings);
			return 'problem' in account ? account : connect(settings, account, this.http);
		};
		return { name, model, timeoutMs, prices, connect: () => (connection ??= open()) };
	}
}
