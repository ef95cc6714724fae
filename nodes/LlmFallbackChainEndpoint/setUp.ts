import type {
	ICredentialsDecrypted,
	IHookFunctions,
	INodeCredentialTestResult,
	IWebhookFunctions,
} from 'n8n-workflow';
import { nodeError } from '../shared/n8n/context';
import { settingsOf, settingsVary } from '../shared/n8n/parameters';
import type { Settings } from '../shared/settings/settings';
import { KEYS_CREDENTIAL } from './fields';
import { readKeys, type KeyList } from './keys';

const NO_KEYS = 'Enter a name and a key for each caller.';

type Source = IHookFunctions | IWebhookFunctions;

export const loadSettings = (context: Source): Settings =>
	settingsOf(context, 'endpoint', (name) => context.getNodeParameter(name, null));

export const loadKeys = async (context: Source): Promise<KeyList> =>
	readKeys(await context.getCredentials(KEYS_CREDENTIAL));

/** Stops the publishing of an endpoint that could answer nobody. */
export async function refuseUnusable(context: IHookFunctions): Promise<void> {
	const fail = (cause: unknown) => nodeError(context.getNode(), cause);
	const { callers, problems } = await loadKeys(context);
	if (callers.length === 0) {
		throw fail(["The Callers' Keys credential holds no key.", ...problems, NO_KEYS].join(' '));
	}
	try {
		// An expression may read the request, and there is none yet.
		if (!settingsVary(context)) loadSettings(context);
	} catch (error) {
		throw fail(error);
	}
}

/** The credential's Test button. */
export async function testKeys({
	data,
}: ICredentialsDecrypted): Promise<INodeCredentialTestResult> {
	const { callers, problems } = readKeys(data ?? {});
	const message = [...problems, ...(callers.length === 0 ? [NO_KEYS] : [])].join(' ');
	return message ? { status: 'Error', message } : { status: 'OK', message: 'The keys can be used' };
}
