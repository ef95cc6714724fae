import type {
	ICredentialsDecrypted,
	ICredentialTestFunctions,
	ILoadOptionsFunctions,
	INodeCredentialTestResult,
	INodeListSearchResult,
	INodeType,
} from 'n8n-workflow';
import { findSlackProblem } from '../alerts/slack';
import { Field } from '../options/field';
import { readProviderConfig } from '../providers/config';
import { findCredentialProblem } from '../providers/credentialTest';
import { listModels } from '../providers/models';
import { PROVIDERS } from '../providers/slots';
import { nodeError } from './context';
import { Credentials, PROVIDER_CREDENTIALS } from './credentials';
import { credentialTestHttp, n8nHttp } from './http';

const MOST_PAGES_SEARCHED = 10;

/** No provider can search its list, so a search reads on through the pages. */
async function searchModels(
	this: ILoadOptionsFunctions,
	filter = '',
	paginationToken?: string,
): Promise<INodeListSearchResult> {
	const provider = new Field('provider', this.getCurrentNodeParameter('&provider')).oneOf(
		PROVIDERS,
	);
	const config = await new Credentials(this).config(provider ?? 'anthropic');
	if ('problem' in config) throw nodeError(this.getNode(), config.problem);

	const wanted = filter.trim().toLowerCase();
	const results = [];
	let cursor = paginationToken;
	for (let pagesLeft = wanted ? MOST_PAGES_SEARCHED : 1; pagesLeft > 0; pagesLeft--) {
		const page = await listModels(n8nHttp(this.helpers), config, cursor);
		if ('problem' in page) throw nodeError(this.getNode(), page.problem);
		const matching = page.models.filter(({ id, name }) =>
			`${id} ${name}`.toLowerCase().includes(wanted),
		);
		results.push(...matching.map(({ id }) => ({ name: id, value: id })));
		cursor = page.next;
		if (!cursor) break;
	}
	return { results, paginationToken: cursor };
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
	listSearch: { searchModels },
	credentialTest: { testProvider, testSlack },
};
