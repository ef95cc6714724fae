import type {
	ICredentialsDecrypted,
	ICredentialTestFunctions,
	ILoadOptionsFunctions,
	INodeCredentialTestResult,
	INodePropertyOptions,
	INodeType,
} from 'n8n-workflow';
import { findSlackProblem } from '../alerts/slack';
import { asObject, asString } from '../base/json';
import { readProviderConfig } from '../providers/config';
import { findCredentialProblem } from '../providers/credentialTest';
import { PROVIDERS } from '../providers/slots';
import { CONNECTED, inputLabel } from '../settings/connectedRows';
import { nameOf } from '../settings/rowNames';
import { PROVIDER_CREDENTIALS } from './credentials';
import { credentialTestHttp } from './http';
import { writtenRows } from './parameters';
import { searchModels } from './searchModels';

/** The rows' names. The editor sends no sub-node along, so a connected row goes by its input. */
async function listRows(this: ILoadOptionsFunctions): Promise<INodePropertyOptions[]> {
	const rows = writtenRows(this.getCurrentNodeParameter('providers')).map((row) => ({
		provider: asString(row.provider),
		model: asString(row.model).trim(),
		name: asString(row.name).trim() || undefined,
	}));
	const names = rows.map((row, index) => {
		const name = row.provider === CONNECTED ? (row.name ?? inputLabel(index)) : nameOf(row, rows);
		return { name, value: name, description: `Row ${index + 1}` };
	});
	// The editor drops a choice that the list lacks, whenever a credential changes.
	const { operation, resetProvider, options } = asObject(this.getCurrentNodeParameters());
	const chosen = asString(
		operation === 'reset' ? resetProvider : asObject(options).preferredProvider,
	);
	const isListed = !chosen || names.some(({ value }) => value === chosen);
	return [
		...(operation === 'reset' ? [{ name: 'All Rows', value: '' }] : []),
		...names,
		...(isListed ? [] : [{ name: chosen, value: chosen }]),
	];
}

const verdict = (problem?: string): INodeCredentialTestResult =>
	problem
		? { status: 'Error', message: problem }
		: { status: 'OK', message: 'Connection successful' };

async function testProvider(
	this: ICredentialTestFunctions,
	{ type, data = {} }: ICredentialsDecrypted,
) {
	const provider = PROVIDERS.find((one) => PROVIDER_CREDENTIALS[one].type === type);
	const config = readProviderConfig(provider ?? 'openai', data);
	if ('problem' in config) return verdict(config.problem);
	return verdict(await findCredentialProblem(credentialTestHttp(this.helpers), config));
}

async function testSlack(this: ICredentialTestFunctions, { data = {} }: ICredentialsDecrypted) {
	const problem = await findSlackProblem(credentialTestHttp(this.helpers), data);
	return verdict(problem && `Slack cannot be used: ${problem}.`);
}

/** What the editor calls. */
export const methods: INodeType['methods'] = {
	loadOptions: { listRows },
	listSearch: { searchModels },
	credentialTest: { testProvider, testSlack },
};
