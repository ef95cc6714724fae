import type {
	ICredentialsDecrypted,
	ICredentialTestFunctions,
	INodeCredentialTestResult,
	INodeType,
} from 'n8n-workflow';
import { findSlackProblem } from '../alerts/slack';
import { readProviderConfig } from '../models/http/config';
import { findCredentialProblem } from '../models/http/credentialTest';
import { PROVIDERS } from '../models/http/slots';
import { PROVIDER_CREDENTIALS } from './credentials';
import { credentialTestHttp } from './http';
import { offerModels, offerRows, searchModels } from './lists';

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
	loadOptions: { offerModels, offerRows },
	listSearch: { searchModels },
	credentialTest: { testProvider, testSlack },
};
