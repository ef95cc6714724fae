import type { FunctionsBase, IWorkflowExecuteAdditionalData } from 'n8n-workflow';

export const holdsExpression = (value: unknown): boolean =>
	typeof value === 'object' && value !== null
		? Object.values(value).some(holdsExpression)
		: typeof value === 'string' && value.startsWith('=');

/** What n8n's `getCredentials` uses, though its type leaves it out. */
interface Internals {
	additionalData: IWorkflowExecuteAdditionalData;
}

/** Whether a credential may differ from item to item. No public method shows it unresolved. */
export async function credentialVaries(context: FunctionsBase, type: string): Promise<boolean> {
	const chosen = context.getNode().credentials?.[type];
	if (!chosen) return false;
	try {
		const { additionalData } = context as FunctionsBase & Internals;
		const { credentialsHelper } = additionalData;
		const isRaw = true;
		return holdsExpression(
			await credentialsHelper.getDecrypted(
				additionalData,
				chosen,
				type,
				'internal',
				undefined,
				isRaw,
			),
		);
	} catch {
		// Loading it for each item is slower, but never wrong.
		return true;
	}
}
